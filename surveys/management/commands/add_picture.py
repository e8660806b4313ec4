from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from surveys.core.limits import MAX_PICTURE_BYTES
from surveys.management.base import PersenseCommand
from surveys.studies.pictures import add_picture
from surveys.studies.queries import study_named


class Command(PersenseCommand):
    help = "Add a picture that a study's wording shows as ![](picture:NAME)."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("name")
        parser.add_argument("file", type=Path, help="PNG, JPEG, GIF or WebP")
        parser.add_argument("--alt", required=True, help="describes it to those who cannot see it")
        parser.add_argument("--replace", action="store_true", help="if it is not published yet")

    def handle(self, *, slug: str, name: str, file: Path, alt: str, **options: Any) -> None:
        from surveys.core.pictures import cleaned

        study = study_named(slug)
        with Path(file).open("rb") as stream:
            picture = cleaned(stream.read(MAX_PICTURE_BYTES + 1))
        added = add_picture(
            study=study, name=name, alt=alt, file=picture, replace=options["replace"], user=None
        )
        self.note(f"Added {added}, of {added.width} × {added.height} pixels.")
