"""Editing a study's draft questionnaire, and publishing it."""
