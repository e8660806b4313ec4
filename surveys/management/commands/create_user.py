from argparse import ArgumentParser
from typing import Any

from surveys.accounts.services import WAS_UNCONFIRMED, ensure_user, is_unconfirmed, set_password_url
from surveys.management.base import PersenseCommand


class Command(PersenseCommand):
    help = "Add a researcher, and print a link to set (or reset) the password."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("email")
        parser.add_argument("--admin", action="store_true", help="sees every study and the admin")

    def handle(self, *, email: str, admin: bool, **options: Any) -> None:
        if is_unconfirmed(email):
            self.note(WAS_UNCONFIRMED)
        user = ensure_user(email=email, admin=admin)
        if user.has_usable_password():
            self.note(f"{user.email} already has a password, which works until it is reset.")
        self.note(f"Open this link to set the password for {user.email}. It works once.")
        self.stdout.write(set_password_url(user))
