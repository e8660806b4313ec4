from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from surveys.management.base import PersenseCommand


class Command(PersenseCommand):
    help = "Make a study from a replication bundle."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--study", default="", metavar="SLUG", help="default: the bundle's own")

    def handle(self, *, file: Path, study: str, **options: Any) -> None:
        from analysis.exports.bundle_reading import import_bundle

        with file.open("rb") as opened:
            made, manifest = import_bundle(file=opened, slug=study)
        self.note(
            f"Imported {made.slug}. To reproduce its results: "
            f"persense train {made.slug} --models {manifest.models}"
        )
