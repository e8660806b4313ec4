"""Researchers' accounts. The e-mail address, in lower case, is the user name."""

from django.conf import settings
from django.contrib.auth.models import User
from django.contrib.auth.tokens import default_token_generator
from django.core.exceptions import ValidationError
from django.core.validators import validate_email
from django.db import transaction
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode
from django.utils.translation import gettext as _

from surveys.core.errors import InputError
from surveys.models import UnconfirmedAddress
from surveys.web import mail

MAX_EMAIL_LENGTH = 150
WAS_UNCONFIRMED = (
    "That account was made through an invitation link, which anyone could have held. "
    "Its password and API tokens no longer work."
)


def clean_email(email: str) -> str:
    email = email.strip().lower()
    try:
        validate_email(email)
    except ValidationError:
        raise InputError(f"{email!r} is not an e-mail address.") from None
    if len(email) > MAX_EMAIL_LENGTH:
        raise InputError(f"An e-mail address may have up to {MAX_EMAIL_LENGTH} characters.")
    return email


def user_named(email: str) -> User:
    if user := User.objects.filter(username=clean_email(email)).first():
        return user
    raise InputError(f"There is no account for {email!r}. Make one with create_user.")


def is_unconfirmed(email: str) -> bool:
    return UnconfirmedAddress.objects.filter(user__username=clean_email(email)).exists()


def confirm_address(user: User) -> bool:
    """Says whether it was unconfirmed."""
    return bool(UnconfirmedAddress.objects.filter(user=user).delete()[0])


@transaction.atomic
def ensure_user(*, email: str, admin: bool = False) -> User:
    """Find the account, or make one that has no password yet.

    Whoever held an invitation may have claimed the address. They lose the account here.
    """
    email = clean_email(email)
    user = User.objects.filter(username=email).first() or User.objects.create_user(email, email)
    if confirm_address(user):
        user.set_unusable_password()  # which also ends its sessions
        user.save(update_fields=["password"])
        user.api_tokens.all().delete()
    if admin:
        user.is_staff = user.is_superuser = True
        user.save(update_fields=["is_staff", "is_superuser"])
    return user


def set_password_path(user: User) -> str:
    """A link that works once, to choose a password and sign in."""
    uid = urlsafe_base64_encode(str(user.pk).encode())
    return reverse("password_reset_confirm", args=[uid, default_token_generator.make_token(user)])


def set_password_url(user: User) -> str:
    """Built from the settings, because a request's Host header can be forged."""
    return (settings.PUBLIC_URL or settings.LOCAL_URL) + set_password_path(user)


def send_reset_link(*, email: str) -> None:
    """Mail a link if the account exists. The caller is not told whether it does."""
    if user := User.objects.filter(username=clean_email(email), is_active=True).first():
        body = render_to_string("accounts/reset_mail.txt", {"link": set_password_url(user)})
        mail.send(to=user.username, subject=_("Choose a new PerSense password"), body=body)
