"""Importing a file in the browser: upload, check, confirm."""
