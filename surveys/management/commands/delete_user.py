from argparse import ArgumentParser
from typing import Any

from surveys.accounts.deletion import delete_account
from surveys.accounts.services import user_named
from surveys.management.base import PersenseCommand


class Command(PersenseCommand):
    help = "Delete a researcher's account and all that is theirs alone. It cannot be undone."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("email")

    def handle(self, *, email: str, **options: Any) -> None:
        delete_account(user=user_named(email))
        self.note(f"Deleted the account {email}.")
