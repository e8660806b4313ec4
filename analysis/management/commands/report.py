from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from analysis.management.output import write_output
from surveys.management.base import PersenseCommand
from surveys.studies.queries import study_named


class Command(PersenseCommand):
    help = "Write the study report, as one HTML file that prints to a PDF."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("--output", type=Path, metavar="FILE", help="default: standard output")

    def handle(self, *, slug: str, output: Path | None, **options: Any) -> None:
        from analysis.exports.report import export_report

        study = study_named(slug)
        write_output(export_report(study=study).content, output)
