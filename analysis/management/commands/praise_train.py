from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from analysis.jobs import runner
from analysis.management.praise_options import add_corpus_options, chosen_corpus, chosen_settings
from analysis.management.user_files import add_reading_options, reading
from analysis.models.praise import PraiseJudge
from analysis.praise.queries import named
from surveys.core.spreadsheet import write_csv
from surveys.management.base import PersenseCommand

COLUMNS = ("method", "acts", "accuracy", "baseline_accuracy", "balanced_accuracy")


class Command(PersenseCommand):
    help = "Refit the praise judge on labelled acts, and print cross-validated figures."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path)
        parser.add_argument("--name", required=True, help="for `praise --judge`")
        parser.add_argument("--act", metavar="COL", required=True)
        parser.add_argument(
            "--label", metavar="COL", required=True, help="good, neutral and bad, or signed ratings"
        )
        for side in ("good", "bad"):
            parser.add_argument(
                f"--{side}", metavar="VALUE", nargs="+", default=(), help=f"labels that mean {side}"
            )
        add_reading_options(parser)
        add_corpus_options(parser)

    def handle(self, *, file: Path, name: str, **options: Any) -> None:
        from analysis.core.praise.files import read_labelled_acts
        from analysis.praise.refitting import start_refit

        columns = {key: options[key] for key in ("act", "label", "good", "bad")}
        with reading(self, file, options) as table:
            labelled = read_labelled_acts(table, **columns)
        corpus, settings = chosen_corpus(options), chosen_settings(options)
        self.note(f"Refitting on {len(labelled):,} acts…")
        runner.run_now(
            start_refit(name=name, labelled=labelled, corpus=corpus, settings=settings, user=None)
        )
        judge = named(PraiseJudge, name, None)
        write_csv(self.stdout, COLUMNS, ([row[key] for key in COLUMNS] for row in judge.figures))
        self.note(f"Stored {judge.name}, fitted on {judge.acts:,} of the {len(labelled):,} acts.")
