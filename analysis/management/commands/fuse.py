from argparse import ArgumentParser
from typing import TYPE_CHECKING, Any

from surveys.management.base import PersenseCommand
from surveys.studies.queries import study_named

if TYPE_CHECKING:
    from analysis.fusion.queries import Stage


class Command(PersenseCommand):
    help = "Merge a question's options and retrain it. Stored answers never change."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("question", help="the question's key")
        parser.add_argument(
            "groups",
            help="option values, like 1+3,2+4. Options left out stay apart; 'none' undoes a fusion",
        )
        parser.add_argument("--name", action="append", default=[], help="once per group, in order")
        parser.add_argument("--reason", default="", help="kept in the fusion's history")
        plan = parser.add_mutually_exclusive_group()
        plan.add_argument(
            "--planned",
            action="store_true",
            help="it was decided before anyone saw the answers, so the verdict is not exploratory",
        )
        plan.add_argument(
            "--not-planned", action="store_true", help="withdraw the question's planned fusion"
        )

    def handle(self, *, slug: str, question: str, groups: str, **options: Any) -> None:
        from analysis.core.fusion.groups import parse_groups
        from analysis.fusion.queries import fusion_record, question_named
        from analysis.fusion.services import NOT_TAKEN_AS_PLANNED, fuse, withdraw_plan
        from analysis.training.services import retrain_question

        study = study_named(slug)
        asked = question_named(study, question)
        fusion = fuse(
            study=study,
            key=question,
            groups=parse_groups(asked, groups, options["name"]),
            reason=options["reason"],
            user=None,
            planned=options["planned"],
        )
        if options["not_planned"]:
            withdraw_plan(study=study, key=question)
        if fusion.groups:
            self.note(f"Fused {question}: {'; '.join(group['name'] for group in fusion.groups)}.")
        else:
            self.note(f"{question} has its original options.")
        retrain_question(study=study, key=question)
        record = fusion_record(study, asked)
        if record.history.is_exploratory:
            self.note(NOT_TAKEN_AS_PLANNED if options["planned"] else "Its verdict is exploratory.")
        if record.after:
            self.describe("Before", record.before)
        self.describe("Now", record.after or record.before)

    def describe(self, when: str, stage: "Stage") -> None:
        for name, cell in (("live model", stage.live), ("mean of the eight", stage.classifiers)):
            if cell:
                self.note(
                    f"{when}, {name}: accuracy {cell.accuracy:.1%}, baseline {cell.baseline:.1%}, "
                    f"gain {100 * cell.gain:+z.1f} points."
                )
