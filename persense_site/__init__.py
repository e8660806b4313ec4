"""Wiring: settings, URLs, the web server, Celery and the `persense` command."""
