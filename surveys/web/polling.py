"""Pages that keep themselves up to date, by asking again with the stamp of what they show."""

from django.http import HttpRequest


def is_unchanged(request: HttpRequest, stamp: str) -> bool:
    """If so, reply with status 204, and htmx leaves the page alone."""
    return "HX-Request" in request.headers and request.GET.get("seen") == stamp
