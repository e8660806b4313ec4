from argparse import ArgumentParser
from typing import Any

from surveys.editor.queries import draft_state
from surveys.management.base import PersenseCommand, whole_number
from surveys.studies.queries import study_named


class Command(PersenseCommand):
    help = "Print a study's questionnaire as TOML, which create_study --file reads."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug")
        parser.add_argument(
            "--number",
            type=whole_number(1, 10**6),
            metavar="N",
            help="a version (default: the newest, which may be the draft)",
        )

    def handle(self, *, slug: str, number: int | None, **options: Any) -> None:
        self.stdout.write(draft_state(study_named(slug)).as_toml(number), ending="")
