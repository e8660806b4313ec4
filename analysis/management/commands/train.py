from argparse import ArgumentParser
from typing import Any

from django.template.defaultfilters import pluralize

from analysis.core.model_names import LIVE, MODEL_CHOICES, MODEL_NAMES, PAPER_CLASSIFIER_NAMES
from surveys.management.base import PersenseCommand
from surveys.models import Study
from surveys.studies.queries import study_named


class Command(PersenseCommand):
    help = "Train a study's models on all cores, with or without a running server."
    last_progress = ""

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug")
        parser.add_argument(
            "--models",
            choices=MODEL_CHOICES,
            default="all",
            help="live: the fast model and its verdicts; paper: also the eight classifiers; "
            "all (the default): also the explanations",
        )

    def handle(self, *, slug: str, models: str, **options: Any) -> None:
        from analysis.training.services import train_now

        study = study_named(slug)
        train_now(study=study, models=models, on_progress=self.show_progress)
        names = {"live": [LIVE], "paper": [*PAPER_CLASSIFIER_NAMES]}
        self.summarise(study, names.get(models, [LIVE, *PAPER_CLASSIFIER_NAMES]))

    def show_progress(self, done: int, total: int) -> None:
        if (progress := f"Classifiers: {done} of {total} done.") != self.last_progress:
            self.note(progress)
            self.last_progress = progress

    def summarise(self, study: Study, models: list[str]) -> None:
        from analysis.classifiers.queries import classifier_grid, comparable_rows, model_means
        from analysis.core.prediction.targets import MIN_PEOPLE
        from analysis.prediction.verdicts import question_verdicts

        rows = [row.with_only(models) for row in classifier_grid(study)]
        means, scored = model_means(rows), len(comparable_rows(rows))
        numbers = [each for each in question_verdicts(study) if each.is_numeric]
        fits = [each.live.skill for each in numbers if each.live and each.live.skill is not None]
        if fits:
            self.note(
                f"{MODEL_NAMES[LIVE]:<14} mean held-out R² {sum(fits) / len(fits):z.1%}, "
                f"baseline 0%, on {len(fits)} number{pluralize(len(fits))}"
            )
        elif not means:
            self.note(
                f"Nothing to train yet: a question needs {MIN_PEOPLE} analysed people, "
                "and at least two different answers."
            )
        for model, mean in means.items():
            self.note(
                f"{MODEL_NAMES[model]:<14} mean accuracy {mean.accuracy:.1%}, "
                f"baseline {mean.baseline:.1%}, on {scored} question{pluralize(scored)}"
            )
