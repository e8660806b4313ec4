from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.db import transaction

from surveys.accounts.services import WAS_UNCONFIRMED, ensure_user, is_unconfirmed, set_password_url
from surveys.core.editing.reviewing import findings
from surveys.core.qualtrics.report import Note, Outcome, Topic
from surveys.core.starting_points import STARTING_POINTS, starting_point
from surveys.management.base import PersenseCommand
from surveys.models import Study
from surveys.studies.files import read_study_file
from surveys.studies.services import create_study


class Command(PersenseCommand):
    help = "Create a study from a template, a TOML file or a Qualtrics survey."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug")
        source = parser.add_mutually_exclusive_group()
        source.add_argument("--template", choices=STARTING_POINTS, help="default: persense")
        source.add_argument("--file", type=Path, metavar="FILE", help="a .toml or .qsf file")
        parser.add_argument("--owner", metavar="EMAIL", help="without one, only admins see it")
        parser.add_argument("--open", action="store_true", help="publish it and admit people")

    def handle(self, *, slug: str, file: Path | None, owner: str | None, **options: Any) -> None:
        notes: list[Note] = []
        if file:
            with Path(file).open("rb") as stream:
                questionnaire, notes = read_study_file(stream)
        else:
            questionnaire = starting_point(options["template"] or "persense")
        state = Study.State.OPEN if options["open"] else Study.State.DRAFT
        was_unconfirmed = owner and is_unconfirmed(owner)
        with transaction.atomic():
            user = ensure_user(email=owner) if owner else None
            create_study(
                slug=slug, questionnaire=questionnaire, owner=user, state=state, notes=notes
            )
        self.note(f"Created {slug} ({state}). Participants enter at /s/{slug}/")
        for finding in findings(questionnaire) if options["open"] else ():
            place = finding.question or finding.section
            self.note(f"Check {place}: {finding.problem}" if place else finding.problem)
        if was_unconfirmed:
            self.note(WAS_UNCONFIRMED)
        for note in notes:
            if note.outcome is Outcome.LEFT_OUT:
                self.note(f"Left out: {note.source}. {note.detail}")
            elif note.topic is Topic.GUESS:
                self.note(f"Guessed: {note.name or note.source}. {note.detail}")
        if notes:
            self.note(
                f"Settle the {len(notes):,} notes on what was guessed, changed or left out before "
                f"you publish: at /studies/{slug}/questionnaire/qualtrics/ or with `settle_study`."
            )
        if user and not user.has_usable_password():
            self.note(f"{user.email} has no password yet. This link sets one, and works once.")
            self.stdout.write(set_password_url(user))
