"""Editing how a study's answers are read: its scales, points and purposes."""
