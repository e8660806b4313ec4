"""Fielding a study: opening and closing, recruiting, progress and simulation."""
