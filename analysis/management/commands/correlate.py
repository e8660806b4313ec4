from argparse import ArgumentParser
from typing import Any

from analysis.management.analysis_command import COLS, AnalysisCommand, Keys


class Command(AnalysisCommand):
    help = f"Correlate variables, with intervals. {COLS}"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--variables", metavar="COLS", help="default: scales and numbers")
        super().add_arguments(parser)

    def method(self, keys: Keys, **options: Any) -> dict[str, Any]:
        return {"kind": "correlations", "variables": keys.some(options["variables"])}
