"""Storing the people in an imported file."""
