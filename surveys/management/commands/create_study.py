from argparse import ArgumentParser
from typing import Any

from surveys.core.instruments import TEMPLATES, load_template
from surveys.management.base import PersenseCommand
from surveys.models import Study
from surveys.services.studies import create_study


class Command(PersenseCommand):
    help = "Create a study from a template."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("--template", choices=TEMPLATES, default="persense")
        parser.add_argument("--open", action="store_true", help="publish it and admit people")

    def handle(self, *, slug: str, template: str, **options: Any) -> None:
        state = Study.State.OPEN if options["open"] else Study.State.DRAFT
        create_study(slug=slug, questionnaire=load_template(template), state=state)
        self.note(f"Created {slug} ({state}). Participants enter at /s/{slug}/")
