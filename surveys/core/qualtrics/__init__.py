"""Converts a Qualtrics survey file (.qsf). Nothing in it is fetched or run: see `conversion`."""
