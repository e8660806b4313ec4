from argparse import ArgumentParser
from typing import Any

from django.contrib.auth.models import User

from surveys.accounts.tokens import create_token
from surveys.core.errors import InputError
from surveys.management.base import PersenseCommand


class Command(PersenseCommand):
    help = "Print a new API token for a researcher."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("email")
        parser.add_argument("--name", default="Command line", help="what it is for")

    def handle(self, *, email: str, name: str, **options: Any) -> None:
        user = User.objects.filter(username=email.strip().lower()).first()
        if user is None:
            raise InputError(f"There is no account for {email!r}. Make one with create_user.")
        self.stdout.write(create_token(user=user, name=name))
