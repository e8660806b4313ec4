"""The options that `praise` and `praise_train` share."""

from argparse import ArgumentParser
from typing import Any

from analysis.core.praise.settings import LEXICONS, SIDES, PraiseSettings
from analysis.models.praise import Corpus
from analysis.praise.queries import named
from surveys.management.base import number


def add_corpus_options(parser: ArgumentParser) -> None:
    parser.add_argument("--corpus", metavar="NAME", help="a corpus from corpus_add")
    parser.add_argument("--lexicon", choices=LEXICONS, default=PraiseSettings.lexicon)
    parser.add_argument(
        "--side",
        choices=SIDES,
        default=PraiseSettings.side,
        help="where, beside the act, words count",
    )
    parser.add_argument(
        "--threshold",
        type=number(0.5, 0.99),
        default=PraiseSettings.threshold,
        help="the share of matches that a majority must exceed",
    )


def chosen_corpus(options: dict[str, Any]) -> Corpus | None:
    return None if options["corpus"] is None else named(Corpus, options["corpus"], None)


def chosen_settings(options: dict[str, Any]) -> PraiseSettings:
    method = options.get("method", PraiseSettings.method)
    return PraiseSettings(method, options["lexicon"], options["side"], options["threshold"])
