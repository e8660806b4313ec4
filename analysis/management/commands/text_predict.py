from argparse import ArgumentParser
from typing import Any

from analysis.management.id_option import add_id_option
from analysis.management.user_files import add_reading_options, reading
from analysis.text.queries import model_named, warnings
from surveys.core.spreadsheet import write_csv
from surveys.management.base import PersenseCommand


class Command(PersenseCommand):
    help = (
        "Estimate each label of each text, with a 95% interval. For two classes the estimate is "
        "the probability of the one in the column chance_of."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", help="a model made by text_train")
        parser.add_argument("file", help="a table with one text in each row")
        parser.add_argument("--text", metavar="COL", required=True, help="the column of texts")
        add_id_option(parser)
        add_reading_options(parser)

    def handle(self, *, name: str, file: str, text: str, id_column: str, **options: Any) -> None:
        from analysis.text.estimating import ESTIMATE_COLUMNS, estimate_rows
        from surveys.core.tables.roster import read_column, with_ids

        model = model_named(name)
        with reading(self, file, options) as table:
            texts, ids = read_column(table, text, id_column)
        rows = estimate_rows(model=model, texts=texts)
        write_csv(self.stdout, *with_ids(ESTIMATE_COLUMNS, rows, ids))
        for label, warning in warnings(model).items():
            self.note(f"{label}: {warning}")
