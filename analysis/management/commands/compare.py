from argparse import ArgumentParser
from typing import Any

from analysis.management.analysis_command import AnalysisCommand, Keys


class Command(AnalysisCommand):
    help = "Compare an outcome between conditions or groups, with effect sizes."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--outcome", required=True, metavar="KEY")
        parser.add_argument("--groups", required=True, metavar="KEY")
        super().add_arguments(parser)

    def method(self, keys: Keys, **options: Any) -> dict[str, Any]:
        return {"kind": "comparison"} | {
            name: keys.one(options[name]) for name in ("outcome", "groups")
        }
