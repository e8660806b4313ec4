from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from analysis.core.praise.settings import METHODS, PraiseSettings
from analysis.management.id_option import add_id_option
from analysis.management.praise_options import add_corpus_options, chosen_corpus, chosen_settings
from analysis.management.user_files import add_reading_options, reading
from analysis.models.praise import PraiseJudge
from analysis.praise.queries import named
from surveys.core.spreadsheet import write_csv
from surveys.management.base import PersenseCommand

ACTS_BETWEEN_NOTES = 500


class Command(PersenseCommand):
    help = "Judge whether each act in a table deserves praise."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", metavar="FILE", type=Path)
        parser.add_argument("--act", metavar="COL", required=True, help="the column of acts")
        add_id_option(parser)
        add_reading_options(parser)
        parser.add_argument("--judge", metavar="NAME", help="a judge from praise_train")
        parser.add_argument("--method", choices=METHODS, default=PraiseSettings.method)
        add_corpus_options(parser)
        parser.add_argument(
            "--lexicon-file", metavar="FILE", type=Path, help="your own: columns word, polarity"
        )

    def handle(self, *, file: Path, act: str, judge: str | None, **options: Any) -> None:
        from analysis.core.praise.files import read_acts, read_lexicon
        from analysis.praise import judging
        from surveys.core.tables.roster import with_ids

        with reading(self, file, options) as table:
            acts, ids = read_acts(table, act, options["id_column"])
        lexicon = None
        if path := options["lexicon_file"]:
            with reading(self, path) as words:
                lexicon = read_lexicon(words)
        verdicts = judging.judge_acts(
            acts=acts,
            corpus=chosen_corpus(options),
            judge=None if judge is None else named(PraiseJudge, judge, None),
            lexicon=lexicon,
            settings=chosen_settings(options),
        )
        # All are judged first, so that an error leaves no half-written table.
        rows = []
        for verdict in verdicts:
            rows.append(judging.as_row(verdict))
            if len(rows) % ACTS_BETWEEN_NOTES == 0:
                self.note(f"Judged {len(rows):,} of {len(acts):,} acts.")
        write_csv(self.stdout, *with_ids(judging.COLUMNS, rows, ids))
