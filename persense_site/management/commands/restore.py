from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from persense_site.backups import restore
from surveys.management.base import PersenseCommand
from surveys.models import Response, Study


class Command(PersenseCommand):
    help = "Fill an empty SQLite or PostgreSQL database from a backup."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *, file: Path, **options: Any) -> None:
        restore(file)
        studies, responses = Study.objects.count(), Response.objects.count()
        self.note(f"Restored. Studies: {studies:,}. Responses: {responses:,}.")
