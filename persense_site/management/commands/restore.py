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
        parser.add_argument(
            "--erasures-from",
            type=Path,
            action="append",
            default=[],
            metavar="FOLDER",
            help="the old data folder, so that people erased since the backup stay erased",
        )

    def handle(self, *, file: Path, erasures_from: list[Path], **options: Any) -> None:
        notes = restore(file, erasures_from=erasures_from)
        studies, responses = Study.objects.count(), Response.objects.count()
        self.note(f"Restored. Studies: {studies:,}. Responses: {responses:,}.")
        for note in notes:
            self.note(note)
