"""Reading the files that the text and praise commands are given."""

from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from surveys.management.base import PersenseCommand

if TYPE_CHECKING:
    from surveys.core.tables.user_file import UserFile


def add_reading_options(parser: ArgumentParser) -> None:
    parser.add_argument("--sheet", default="", help="which sheet of a workbook")
    parser.add_argument(
        "--encoding", default="", help="of a text FILE, if not Unicode or Windows-1252"
    )


@contextmanager
def reading(
    command: PersenseCommand, path: str | Path, options: dict[str, Any] | None = None
) -> Iterator["UserFile"]:
    """Afterwards, print the reader's notes. Only the command's main file has `options`."""
    from surveys.core.tables import read_file  # slow to import
    from surveys.core.tables.user_file import UserFile

    file = UserFile(read_file(path), Path(path).name)
    if options:
        file.sheet, file.encoding = options["sheet"], options["encoding"]
    try:
        yield file
    finally:
        for note in file.notes if options else file.plain_notes():
            command.note(str(note))
