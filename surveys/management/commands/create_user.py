from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from surveys.management.base import PersenseCommand
from surveys.services.accounts import ensure_user, set_password_path


class Command(PersenseCommand):
    help = "Add a researcher, and print a link to set (or reset) the password."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("email")
        parser.add_argument("--admin", action="store_true", help="sees every study and the admin")

    def handle(self, *, email: str, admin: bool, **options: Any) -> None:
        user = ensure_user(email=email, admin=admin)
        self.note(f"Open this link to set the password for {user.email}. It works once.")
        site = settings.PUBLIC_URL or "http://127.0.0.1:8000"
        self.stdout.write(site + set_password_path(user))
