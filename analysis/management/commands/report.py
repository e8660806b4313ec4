from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from analysis.exports.registry import REPORT_PARTS
from analysis.management.output import write_output
from surveys.core.errors import InputError
from surveys.management.base import PersenseCommand
from surveys.studies.queries import study_named


class Command(PersenseCommand):
    help = "Write the study report: one HTML file that prints to a PDF, or a Word file."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("slug")
        add("--output", type=Path, metavar="FILE", help="Word if it ends in .docx; default: stdout")
        add("--part", choices=REPORT_PARTS, help="only this part of the Word file")

    def handle(self, *, slug: str, output: Path | None, part: str | None, **options: Any) -> None:
        from analysis.exports.manuscript import export_manuscript
        from analysis.exports.report import export_report

        study = study_named(slug)
        if output and output.suffix.lower() == ".docx":
            write_output(export_manuscript(study=study, part=part or "").content, output)
        elif part:
            raise InputError("A part comes as a Word file. Add: --output FILE.docx")
        else:
            write_output(export_report(study=study).content, output)
