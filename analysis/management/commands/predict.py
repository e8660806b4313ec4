from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from surveys.management.base import PersenseCommand
from surveys.studies.queries import study_named


class Command(PersenseCommand):
    help = "Predict every question's answer for the people in a file of item answers."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("file", type=Path, help="a table with a column for each item")
        parser.add_argument(
            "--missing",
            action="append",
            default=[],
            metavar="VALUE",
            help='a value that means "no answer", besides those named at import; may be repeated',
        )

    def handle(self, *, slug: str, file: Path, missing: list[str], **options: Any) -> None:
        from analysis.prediction.predicting import items_in_file, predictions_csv
        from analysis.training.services import bring_up_to_date
        from surveys.core.tables import read_file

        study = study_named(slug)
        items = items_in_file(study=study, content=read_file(file), name=file.name, missing=missing)
        bring_up_to_date(study=study)
        for piece in predictions_csv(study=study, items=items):
            self.stdout.write(piece, ending="")
