"""API tokens."""

import hashlib
import secrets

from django.contrib.auth.models import User


def create_token(*, user: User, name: str) -> str:
    token = f"persense_{secrets.token_urlsafe(32)}"
    user.api_tokens.create(name=name[:100], digest=digest_of(token))
    return token


def user_with_token(token: str) -> User | None:
    return User.objects.filter(api_tokens__digest=digest_of(token), is_active=True).first()


def digest_of(token: str) -> str:
    # A long random secret needs no slow hash.
    return hashlib.sha256(token.encode()).hexdigest()
