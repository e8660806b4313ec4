from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from surveys.core.qualtrics.document import MAX_BYTES
from surveys.core.qualtrics.report import Outcome
from surveys.core.spreadsheet import write_csv
from surveys.core.study_file.reading import decode
from surveys.management.base import PersenseCommand
from surveys.studies.files import is_qualtrics
from surveys.studies.services import questionnaire_from_file


class Command(PersenseCommand):
    help = "Print what would become of each part of a Qualtrics survey. Stores nothing."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="a .qsf file, or a TOML file to check")

    def handle(self, *, file: Path, **options: Any) -> None:
        from surveys.core.qualtrics.conversion import convert

        with Path(file).open("rb") as stream:
            content = stream.read(MAX_BYTES + 1)
        if is_qualtrics(stream.name, content):
            rows = [(one.source, one.outcome, one.detail) for one in convert(content).report.rows()]
        else:
            questions = questionnaire_from_file(decode(content)).questions
            rows = [(one.key, Outcome.CARRIED, "") for one in questions]
        write_csv(self.stdout, ("source", "outcome", "detail"), rows)
