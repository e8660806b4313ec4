"""A study's tables, and the file formats that they stream into."""
