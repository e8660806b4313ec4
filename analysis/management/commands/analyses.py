from argparse import ArgumentParser
from typing import Any

from analysis.management.analysis_command import ResultCommand
from surveys.core.errors import InputError
from surveys.core.spreadsheet import write_csv
from surveys.management.base import whole_number
from surveys.studies.queries import study_named


class Command(ResultCommand):
    help = "List a study's saved analyses, run or delete one, or print the plan."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        add, number = parser.add_mutually_exclusive_group().add_argument, whole_number(1, 10**18)
        add("--run", type=number, metavar="ID", help="print its results")
        add("--delete", type=number, metavar="ID")
        add("--plan", action="store_true", help="print the planned ones, for a preregistration")

    def handle(self, *, slug: str, run: int | None, delete: int | None, **options: Any) -> None:
        from analysis.statistics.plan import write_plan
        from analysis.statistics.queries import described_analyses
        from analysis.statistics.services import delete_analysis, run_analysis

        study = study_named(slug)
        if options["word"] and not run:
            raise InputError("--word needs --run ID. For all of them, use: persense report")
        if options["plan"]:
            self.stdout.write(write_plan(study))
        elif not (number := run or delete):
            rows = (
                [one.pk, one.name, one.planned, one.saved_at.isoformat(timespec="seconds"), words]
                for one, words in described_analyses(study)
            )
            write_csv(self.stdout, ["id", "name", "planned", "saved_at", "description"], rows)
        elif not (saved := study.analyses.filter(pk=number).first()):
            raise InputError(f"This study has no analysis {number}. Run: persense analyses {slug}")
        elif delete:
            delete_analysis(study=study, pk=number, user=None)
        else:
            result = run_analysis(study=study, asked=saved.asked, planned=saved.planned)
            self.show(study, result, saved, options["word"])
