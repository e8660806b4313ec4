"""Judging whether acts deserve praise."""
