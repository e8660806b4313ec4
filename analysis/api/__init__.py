"""The JSON API. Each route calls the same service as its page and its command."""
