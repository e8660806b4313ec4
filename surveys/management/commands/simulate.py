from argparse import ArgumentParser
from typing import Any

from surveys.core.limits import MAX_SIMULATED_PEOPLE
from surveys.management.base import PersenseCommand, number, whole_number
from surveys.studies.queries import study_named


class Command(PersenseCommand):
    help = "Add respondents, marked as simulated, to a study that has no real ones."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("--people", type=whole_number(1, MAX_SIMULATED_PEOPLE), required=True)
        parser.add_argument("--seed", type=whole_number(0, 2**63))
        parser.add_argument("--careless", type=number(0, 1), default=0.08, metavar="SHARE")
        parser.add_argument(
            "--signal",
            type=number(0, 10),
            default=1.0,
            metavar="STRENGTH",
            help="0 makes answers independent of personality (default: 1)",
        )

    def handle(self, *, slug: str, people: int, **options: Any) -> None:
        from surveys.fieldwork.simulation import add_simulated

        settings = {name: options[name] for name in ("seed", "careless", "signal")}
        add_simulated(study=study_named(slug), people=people, **settings)
        self.note(f"Added {people:,} simulated respondents to {slug}.")
