from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from persense_site.backups import back_up
from surveys.management.base import PersenseCommand


class Command(PersenseCommand):
    help = "Copy every study and account to one file. Safe while serving."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="a new file, such as persense-monday.sqlite3")

    def handle(self, *, file: Path, **options: Any) -> None:
        back_up(file)
        self.note(f"Wrote {file}. It holds answers, IDs and accounts, so keep it private.")
