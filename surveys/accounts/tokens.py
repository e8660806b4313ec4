"""API tokens, and the secrets that a page shows although only their hashes are stored."""

import hashlib
import secrets

from django.contrib.auth.models import User
from django.http import HttpRequest
from django.middleware.csrf import get_token
from django.utils.crypto import salted_hmac
from django.utils.http import urlsafe_base64_encode

PREFIX = "persense_"


def create_token(*, user: User, name: str, secret: str | None = None) -> str:
    token = PREFIX + (secret or secrets.token_urlsafe(32))
    user.api_tokens.create(name=name[:100], digest=digest_of(token))
    return token


def user_with_token(token: str) -> User | None:
    return User.objects.filter(api_tokens__digest=digest_of(token), is_active=True).first()


def digest_of(token: str) -> str:
    # A long random secret needs no slow hash.
    return hashlib.sha256(token.encode()).hexdigest()


def new_nonce() -> str:
    return secrets.token_urlsafe(12)


def browser_secret(request: HttpRequest, nonce: str) -> str:
    """A secret that the page after a redirect can work out again from `nonce`, in its address.

    It depends on the CSRF cookie, which the server never stores and each sign-in replaces.
    """
    get_token(request)  # sets the cookie if there is none
    source = f"{request.META['CSRF_COOKIE']} {nonce}"
    return urlsafe_base64_encode(salted_hmac("browser-secret", source, algorithm="sha256").digest())
