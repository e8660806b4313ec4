from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from analysis.management.id_option import add_id_option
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
        add_id_option(parser)

    def handle(
        self, *, slug: str, file: Path, missing: list[str], id_column: str, **options: Any
    ) -> None:
        from analysis.prediction.predicting import items_in_file, predictions_csv
        from analysis.training.services import bring_up_to_date
        from surveys.core.tables import read_file

        study = study_named(slug)
        items, roster = items_in_file(
            study=study,
            content=read_file(file),
            name=file.name,
            missing=missing,
            id_column=id_column,
        )
        bring_up_to_date(study=study)
        for piece in predictions_csv(study=study, items=items, roster=roster):
            self.stdout.write(piece, ending="")
