from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from surveys.core.errors import InputError
from surveys.core.importing.plan import Plan, Use
from surveys.core.instruments import INVENTORIES
from surveys.management.base import PersenseCommand
from surveys.models import Study

COLUMN_OPTIONS = {
    Use.ITEM: ("--items", "the predictors"),
    Use.QUESTION: ("--questions", "what is predicted"),
    Use.DEMOGRAPHIC: ("--demographics", "the background that verdicts allow for"),
    Use.TEXT: ("--text", "free text"),
    Use.TIME: ("--times", "the time spent on each page"),
    Use.ID: ("--id", "with IDs, a later export adds only the new people"),
    Use.DETAIL: ("--keep", "identifying columns to keep beside the ID"),
    Use.STARTED: ("--started", "when each person started"),
    Use.FINISHED: ("--finished", "when each person finished"),
}
REPEATED_OPTIONS = {
    "--missing": ("[COLS=]VALUE", 'a value that means "no answer"'),
    "--answer": ("[COLS=]VALUE", "a real answer that looks like none, such as NA"),
    "--scale": ("[COLS=]LOW:HIGH", "the lowest and highest step that scored items offered"),
    "--order": ("COLS=LOW|...|HIGH", "all the steps of answers that are words"),
}
ONE_COLUMN = (Use.ID, Use.STARTED, Use.FINISHED)
SETTINGS = ("inventory", "time_unit", "date_order", "time_zone", "all_new", "skip_matching")


class Command(PersenseCommand):
    help = (
        "Create a study from a CSV, Excel, SPSS or Stata file, or add its new people to one. "
        "COLS is a comma-separated list of column names and FIRST:LAST ranges."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--study", required=True, metavar="SLUG")
        parser.add_argument("--name", default="", help="a new study's name (default: its slug)")
        for use, (flag, purpose) in COLUMN_OPTIONS.items():
            parser.add_argument(flag, metavar="COL" if use in ONE_COLUMN else "COLS", help=purpose)
        parser.add_argument("--numbers", metavar="COLS", help="hold quantities, such as an age")
        parser.add_argument("--choices", metavar="COLS", help="hold the codes of categories")
        parser.add_argument("--inventory", type=str.lower, choices=INVENTORIES)
        parser.add_argument("--keys", type=Path, metavar="FILE", help="a table of id,trait,key")
        for flag, (metavar, purpose) in REPEATED_OPTIONS.items():
            parser.add_argument(
                flag,
                action="append",
                default=[],
                metavar=metavar,
                help=f"{purpose}; may be repeated",
            )
        parser.add_argument("--time-unit", choices=("ms", "s", "min"))
        parser.add_argument("--date-order", choices=("dmy", "mdy"))
        parser.add_argument("--time-zone", metavar="ZONE", help="of dates that do not state one")
        parser.add_argument("--sheet", help="which sheet of a workbook")
        parser.add_argument("--encoding", help="of a text file, if not Unicode or Windows-1252")
        parser.add_argument(
            "--all-new", action="store_true", help="add every row, even if it seems to be there"
        )
        parser.add_argument(
            "--skip-matching",
            action="store_true",
            help="leave out rows whose answers match people already in the study",
        )
        parser.add_argument(
            "--dry-run", action="store_true", help="say what would be imported, and store nothing"
        )

    def handle(self, *, file: Path, study: str, name: str, **options: Any) -> None:
        # Imported here, so that --help does not wait for pandas.
        from surveys.core.importing import selection
        from surveys.core.importing.keys import read_keys
        from surveys.core.tables import read_file, read_source
        from surveys.core.tables.columns import names_in
        from surveys.importing.queries import import_destination
        from surveys.importing.services import import_table, prepare_import
        from surveys.importing.summary import summarise

        existing = Study.objects.filter(slug=study).first()
        target = import_destination(existing)
        selections = {use: options[flag[2:]] for use, (flag, _) in COLUMN_OPTIONS.items()}
        if not (target.questionnaire or selections[Use.ITEM]):
            raise InputError("A new study needs --items: the columns to predict from.")
        keys = read_keys(read_file(path), path.name) if (path := options["keys"]) else ()
        source = read_source(
            read_file(file),
            file.name,
            expected=names_in(*selections.values()),
            sheet=options["sheet"],
            encoding=options["encoding"],
        )
        chosen = selection.selected_uses(source, selections)
        implied = selection.implied_uses(source, chosen, target.questionnaire)
        if options["all_new"]:
            implied = {column: use for column, use in implied.items() if use is not Use.ID}
        missing, column_missing = selection.parse_values(source.cells, options["missing"])
        scale, column_scales = selection.parse_scales(source.cells, options["scale"])
        plan = Plan(
            uses=implied | chosen,
            keys=keys,
            missing=missing,
            column_missing=column_missing,
            real_answers=selection.parse_real_answers(source.cells, options["answer"]),
            scale=scale,
            column_scales=column_scales,
            orders=selection.parse_orders(source.cells, options["order"]),
            is_number=selection.parse_kinds(
                source.cells,
                implied | chosen,
                numbers=options["numbers"],
                choices=options["choices"],
            ),
            optional_dates=tuple(implied),
            **{setting: options[setting] for setting in SETTINGS},
        )
        self.note(f"Read {len(source.cells):,} rows of {len(source.cells.columns):,} columns.")
        if options["dry_run"]:
            prepared = prepare_import(
                source=source, plan=plan, file_name=file.name, study=existing, slug=study
            )
            for line in summarise(prepared).lines():
                self.stdout.write(line)
            self.note("Nothing was stored.")
            return
        outcome = import_table(source=source, plan=plan, file_name=file.name, slug=study, name=name)
        for note in outcome.notes:
            self.note(str(note))
        people = "person" if outcome.added == 1 else "people"
        partial = f", {outcome.partial:,} of them unfinished" if outcome.partial else ""
        there = f" Already there: {outcome.already_there:,}." if outcome.already_there else ""
        self.note(f"Added {outcome.added:,} {people} to {study}{partial}.{there}")
