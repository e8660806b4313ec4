"""Researchers' accounts: signing in, API tokens and teams."""
