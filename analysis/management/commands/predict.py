from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from analysis.management.id_option import add_id_option
from surveys.management.base import PersenseCommand
from surveys.studies.queries import pooled_questionnaire, study_named


class Command(PersenseCommand):
    help = "Predict every question's answer from a file of item answers or trait scores."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug")
        parser.add_argument(
            "file", type=Path, help="a table with a column for each item, or else for each trait"
        )
        parser.add_argument(
            "--missing",
            action="append",
            default=[],
            metavar="VALUE",
            help='a value that means "no answer", besides those named at import; may be repeated',
        )
        parser.add_argument(
            "--numbers",
            action="store_true",
            help="estimate the numbers and outcome scales, in place of the choices",
        )
        add_id_option(parser)

    def handle(
        self,
        *,
        slug: str,
        file: Path,
        missing: list[str],
        numbers: bool,
        id_column: str,
        **options: Any,
    ) -> None:
        from analysis.prediction.outcomes import numeric_outcomes
        from analysis.prediction.predicting import estimates_csv, predictions_csv, profiles_in_file
        from analysis.training.services import bring_up_to_date
        from surveys.core.tables import read_file

        study = study_named(slug)
        profiles, roster = profiles_in_file(
            study=study,
            content=read_file(file),
            name=file.name,
            missing=missing,
            id_column=id_column,
        )
        bring_up_to_date(study=study)
        write = estimates_csv if numbers else predictions_csv
        for piece in write(study=study, profiles=profiles, roster=roster):
            self.stdout.write(piece, ending="")
        if not numbers and numeric_outcomes(pooled_questionnaire(study)):
            self.note("For this study's numbers and outcome scales, add --numbers.")
