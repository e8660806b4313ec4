from argparse import ArgumentParser
from dataclasses import fields
from typing import TYPE_CHECKING, Any

from analysis.core.text.methods import DEFAULT_METHOD, Family, method_named, methods_named
from analysis.core.text.settings import LEAVE_ONE_OUT, LIMITS, TextSettings
from analysis.jobs import kinds, runner
from analysis.management.user_files import add_reading_options, reading
from analysis.models.text import TextModel
from analysis.text.queries import FIGURE_COLUMNS, compared, estimated_classes, figure_rows, warnings
from surveys.core.errors import InputError
from surveys.core.spreadsheet import write_csv
from surveys.management.base import PersenseCommand, number, whole_number
from surveys.models import Study
from surveys.studies.queries import study_named

if TYPE_CHECKING:
    from analysis.core.text.corpus import LabelledCorpus

FILTERS = {
    "bins": "score bins (default: one for every 50 texts, from 3 to 10)",
    "min_adjective_uses": "leave out adjectives used less often",
    "min_words": "learn only from texts this long",
    "max_words": "learn only from texts no longer than this",
}


class Command(PersenseCommand):
    help = "Learn to estimate labels from texts. Prints cross-validated figures, stores the model."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("file", nargs="?", help="a table with one text in each row")
        add("--name", required=True, help="what to call the model; an older one is replaced")
        add("--text", metavar="COL", help="the column of texts")
        add("--labels", metavar="COLS", help="columns of scores, or of two classes")
        add(
            "--chance-of", metavar="CLASSES", default="", help="of two classes, the one to estimate"
        )
        add_reading_options(parser)
        add("--author", metavar="COL", default="", help="keeps each author's texts in one fold")
        add("--study", metavar="SLUG", help="use a study's writing and scores, in place of a file")
        add("--method", metavar="NAME", default=DEFAULT_METHOD, help="default: %(default)s")
        add(
            "--compare",
            metavar="NAMES",
            nargs="?",
            const="all",
            default="",
            help=f"also score these methods or families ({', '.join(Family)}), or all",
        )
        add("--folds", type=whole_number(*LIMITS["folds"]), help="default: 10")
        add("--leave-one-out", dest="folds", action="store_const", const=LEAVE_ONE_OUT)
        add("--seed", type=whole_number(*LIMITS["seed"]), help="of the folds and learners")
        add("--dictionary", metavar="FILE", help="word categories in LIWC's .dic layout")
        add("--all-groups", dest="select_groups", action="store_false", help="no forward selection")
        add = parser.add_argument_group("filters of the adjective methods").add_argument
        for name, about in FILTERS.items():
            add(f"--{name.replace('_', '-')}", type=whole_number(*LIMITS[name]), help=about)
        add("--trim", type=number(*LIMITS["trim"]), help="share of the scale to drop at each end")

    def handle(self, **options: Any) -> None:
        from analysis.text import training

        method, others = method_named(options["method"]), methods_named(options["compare"])
        model = training.create_model(
            name=options["name"],
            source=self.source(options),
            user=None,
            method=method.key,
            settings=self.settings(options),
            allow_namesake=True,
        )
        self.note(f"Training {model.name!r}. A few thousand essays take some minutes.")
        try:
            runner.run_now(kinds.TRAIN_TEXT.jobs(model.pk).earliest("id"))
        except (InputError, KeyboardInterrupt):
            training.delete_model(model=model, user=None)
            raise
        for older in training.namesakes(model):
            training.delete_model(model=older, user=None)
        if others:
            runner.run_now(training.queue_comparison(model=model, methods=others))
        self.print_results(TextModel.objects.get(pk=model.pk))

    def source(self, options: dict[str, Any]) -> "LabelledCorpus | Study":
        from analysis.core.text.reading import read_corpus

        given = [bool(options[name]) for name in ("file", "text", "labels")]
        if options["study"] and not any(given):
            return study_named(options["study"])
        if options["study"] or not all(given):
            raise InputError("Give a FILE with --text and --labels, or else --study.")
        columns = {name: options[name] for name in ("text", "labels", "author", "chance_of")}
        with reading(self, options["file"], options) as table:
            return read_corpus(table, **columns)

    def settings(self, options: dict[str, Any]) -> TextSettings:
        given = {one.name: options[one.name] for one in fields(TextSettings)}
        if path := given["dictionary"]:
            with reading(self, path) as file:
                given["dictionary"] = file.text() or "%"
        return TextSettings(**{name: value for name, value in given.items() if value is not None})

    def print_results(self, model: TextModel) -> None:
        from analysis.core.text.corpus import describe_left_out

        rows = [
            [float(f"{cell:.4g}") if isinstance(cell, float) else cell for cell in row]
            for row in figure_rows(model)
        ]
        write_csv(self.stdout, FIGURE_COLUMNS, rows)
        report, notes = model.report, []
        if report["parts"]:
            notes.append(f"It uses: {', '.join(report['parts'])}.")
        for label, name in estimated_classes(model).items():
            notes.append(f"{label}: estimates are the chance of “{name}”.")
        notes += [f"{label}: {warning}" for label, warning in warnings(model).items()]
        notes += dict.fromkeys(result["note"] for result in compared(model))
        self.note(f"Stored {model.name!r}: {report['texts']:,} texts, {report['folds']} folds.")
        for note in filter(None, [describe_left_out(report["left_out"]), *notes]):
            self.note(note)
