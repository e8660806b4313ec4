"""A study's overview, its list of verdicts, and each question's page."""
