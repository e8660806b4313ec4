"""Careless responding: indices, exclusion rules, the review queue and the payment list."""
