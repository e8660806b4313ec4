from argparse import ArgumentParser
from typing import Any

from analysis.management.analysis_command import COLS, AnalysisCommand, Keys


class Command(AnalysisCommand):
    help = f"Describe the sample, and point out impossible values. {COLS}"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--variables", metavar="COLS", help="default: background and conditions"
        )
        super().add_arguments(parser)

    def method(self, keys: Keys, **options: Any) -> dict[str, Any]:
        return {"kind": "sample", "variables": keys.some(options["variables"])}
