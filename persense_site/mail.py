"""PERSENSE_EMAIL_URL, as Django's mail settings."""

from typing import Any
from urllib.parse import unquote, urlsplit

from django.core.exceptions import ImproperlyConfigured

DEFAULT_PORTS = {"smtp": 25, "smtp+tls": 587, "smtps": 465}


def mail_settings(url: str, public_url: str) -> dict[str, Any]:
    try:
        parts = urlsplit(url)
        port = parts.port or DEFAULT_PORTS.get(parts.scheme)
        if parts.scheme not in DEFAULT_PORTS or not parts.hostname:
            raise ValueError
    except ValueError:
        raise ImproperlyConfigured(
            "PERSENSE_EMAIL_URL should look like smtp+tls://user:password@mail.example.org:587 "
            "(or start with smtps:// or smtp://)."
        ) from None
    if not public_url:
        raise ImproperlyConfigured("Mail carries links, so set PERSENSE_PUBLIC_URL as well.")
    return {
        "EMAIL_HOST": parts.hostname,
        "EMAIL_PORT": port,
        "EMAIL_HOST_USER": unquote(parts.username or ""),
        "EMAIL_HOST_PASSWORD": unquote(parts.password or ""),
        "EMAIL_USE_TLS": parts.scheme == "smtp+tls",
        "EMAIL_USE_SSL": parts.scheme == "smtps",
        "EMAIL_TIMEOUT": 10,
    }
