from argparse import ArgumentParser
from typing import Any

from surveys.management.base import PersenseCommand
from surveys.studies.erasing import erase_person
from surveys.studies.queries import study_named


class Command(PersenseCommand):
    help = "Erase one person, as their withdrawal would. It does not ask, and cannot be undone."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug")
        person = parser.add_mutually_exclusive_group(required=True)
        person.add_argument("--id", dest="external_id", metavar="ID", help="a panel's or a file's")
        person.add_argument("--response", type=int, metavar="N", help="response_id in exports")

    def handle(
        self, *, slug: str, external_id: str | None, response: int | None, **options: Any
    ) -> None:
        study = study_named(slug)
        number = erase_person(
            study=study, external_id=external_id or "", number=response, user=None
        )
        self.note(f"Erased response {number}. Models forget it when a worker or `train` next runs.")
