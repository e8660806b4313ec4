"""Estimating personality from text."""
