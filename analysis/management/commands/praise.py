from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from analysis.core.praise.settings import METHODS, PraiseSettings
from analysis.management.id_option import add_id_option
from analysis.management.praise_options import add_corpus_options, chosen_corpus, chosen_settings
from analysis.models.praise import PraiseJudge
from analysis.praise.queries import named
from surveys.core.spreadsheet import write_csv
from surveys.management.base import PersenseCommand


class Command(PersenseCommand):
    help = "Judge whether each act in a table deserves praise."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path)
        parser.add_argument("--act", metavar="COL", required=True, help="the column of acts")
        add_id_option(parser)
        parser.add_argument("--judge", metavar="NAME", help="a judge from praise_train")
        parser.add_argument("--method", choices=METHODS, default=PraiseSettings.method)
        add_corpus_options(parser)
        parser.add_argument(
            "--lexicon-file", metavar="FILE", type=Path, help="your own: columns word, polarity"
        )

    def handle(self, *, file: Path, act: str, judge: str | None, **options: Any) -> None:
        from analysis.core.praise.files import read_acts, read_lexicon
        from analysis.praise import judging
        from surveys.core.tables import read_file
        from surveys.core.tables.roster import with_ids

        own = options["lexicon_file"]
        acts, ids = read_acts(read_file(file), file.name, act, options["id_column"])
        verdicts = judging.judge_acts(
            acts=acts,
            corpus=chosen_corpus(options),
            judge=None if judge is None else named(PraiseJudge, judge, None),
            lexicon=read_lexicon(read_file(own), own.name) if own else None,
            settings=chosen_settings(options),
        )
        # All are judged first, so that an error leaves no half-written table.
        write_csv(self.stdout, *with_ids(judging.COLUMNS, list(map(judging.as_row, verdicts)), ids))
