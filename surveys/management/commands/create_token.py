from argparse import ArgumentParser
from typing import Any

from surveys.accounts.services import user_named
from surveys.accounts.tokens import create_token
from surveys.management.base import PersenseCommand


class Command(PersenseCommand):
    help = "Print a new API token for a researcher."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("email")
        parser.add_argument("--name", default="Command line", help="what it is for")

    def handle(self, *, email: str, name: str, **options: Any) -> None:
        self.stdout.write(create_token(user=user_named(email), name=name))
