from argparse import ArgumentParser
from typing import Any

from analysis.management.analysis_command import COLS, AnalysisCommand, Keys


class Command(AnalysisCommand):
    help = f"Fit a regression in steps: linear, or logistic for two classes. {COLS}"

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("--outcome", required=True, metavar="KEY")
        add("--step", action="append", required=True, metavar="COLS", help="may be repeated")
        add("--interaction", action="append", default=[], metavar="A:B", help="in a last step")
        add("--categorical", metavar="COLS", help="ordered answers to enter as categories")
        add("--numeric", metavar="COLS", help="imported background codes to enter as numbers")
        add("--centre", action="store_true", help="centre the numbers that are in interactions")
        super().add_arguments(parser)

    def method(self, keys: Keys, **options: Any) -> dict[str, Any]:
        steps: list[list[str]] = []
        for named in map(keys.some, options["step"]):
            # People also write each step out in full, as they would in R.
            new = [key for key in named if not any(key in step for step in steps)]
            steps.append(new or named)
        return {
            "kind": "regression",
            "outcome": keys.one(options["outcome"]),
            "steps": steps,
            "interactions": list(map(keys.pair, options["interaction"])),
            "categorical": keys.some(options["categorical"]),
            "numeric": keys.some(options["numeric"]),
            "centred": options["centre"],
        }
