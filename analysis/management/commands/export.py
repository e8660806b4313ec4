import sys
from argparse import ArgumentParser
from dataclasses import fields
from pathlib import Path
from typing import Any

from analysis.exports.registry import FORMATS, TABLES
from analysis.management.output import write_output
from surveys.core.errors import InputError
from surveys.management.base import PersenseCommand
from surveys.studies.queries import study_named


class Command(PersenseCommand):
    help = "Write one of a study's tables."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("slug")
        add("--table", choices=TABLES, required=True, type=str.lower)
        add("--format", choices=FORMATS, type=str.lower, help="default: by --output, else csv")
        add("--output", type=Path, metavar="FILE", help="default: standard output")
        add("--long", action="store_true", help="one row per person and question")
        add("--labels", action="store_true", help="option labels in place of codes")
        add("--fused", action="store_true", help="apply the current fusions to the answers")
        add("--included-only", action="store_true", help="only the people who are analysed")
        add("--texts", action="store_true", help="add free text and link parameters to responses")
        add("--identified", action="store_true", help="add panel or imported IDs")

    def handle(self, *, slug: str, table: str, output: Path | None, **options: Any) -> None:
        from analysis.exports.services import export_table
        from analysis.exports.table import Choices
        from analysis.management.arrow import start_arrow_without_pandas

        start_arrow_without_pandas()
        ending = output.suffix.lower().lstrip(".") if output else ""
        file_format = options["format"] or (ending if ending in FORMATS else "csv")
        if not output and file_format not in ("csv", "json") and sys.stdout.isatty():
            raise InputError(f"{file_format} is not text. Name a file with --output.")
        study = study_named(slug)
        download = export_table(
            study=study,
            name=table,
            file_format=file_format,
            choices=Choices(**{field.name: options[field.name] for field in fields(Choices)}),
            for_a_program=output is None,
        )
        if table == "results":
            from analysis.classifiers.queries import stale_models

            if stale_models(study):
                self.note(f"Training has not caught up with this study. Run: persense train {slug}")
        write_output(download.content, output)
