"""Researchers' accounts. The e-mail address, in lower case, is the user name."""

from django.contrib.auth.models import User
from django.contrib.auth.tokens import default_token_generator
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

from surveys.core.errors import InputError

MAX_EMAIL_LENGTH = 150


def ensure_user(*, email: str, admin: bool = False) -> User:
    """Find the account, or make one that has no password yet."""
    email = email.strip().lower()
    try:
        validate_email(email)
    except ValidationError:
        raise InputError(f"{email!r} is not an e-mail address.") from None
    if len(email) > MAX_EMAIL_LENGTH:
        raise InputError(f"An e-mail address may have up to {MAX_EMAIL_LENGTH} characters.")
    user = User.objects.filter(username=email).first() or User.objects.create_user(email, email)
    if admin:
        user.is_staff = user.is_superuser = True
        user.save(update_fields=["is_staff", "is_superuser"])
    return user


def set_password_path(user: User) -> str:
    """A link that works once, to choose a password and sign in."""
    uid = urlsafe_base64_encode(str(user.pk).encode())
    return reverse("password_reset_confirm", args=[uid, default_token_generator.make_token(user)])
