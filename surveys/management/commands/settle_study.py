from argparse import ArgumentParser
from typing import Any

from surveys.core.qualtrics.report import Topic
from surveys.core.spreadsheet import write_csv
from surveys.management.base import PersenseCommand
from surveys.studies.conversion_notes import settle_notes
from surveys.studies.queries import study_named


class Command(PersenseCommand):
    help = "Settle the notes on a study from Qualtrics, and print those that are still open."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug")
        kinds = [topic.value for topic in Topic]
        chosen = parser.add_mutually_exclusive_group()
        chosen.add_argument("--kind", action="append", choices=kinds, help="may be repeated")
        chosen.add_argument("--all", dest="kind", action="store_const", const=kinds)

    def handle(self, *, slug: str, kind: list[str] | None, **options: Any) -> None:
        study = study_named(slug)
        if kind:
            self.note(f"Notes settled: {settle_notes(study=study, user=None, topics=kind):,}.")
        rows = study.conversion_notes.unsettled().values_list(
            "source", "outcome", "topic", "detail"
        )
        write_csv(self.stdout, ("source", "outcome", "kind", "detail"), rows)
