"""A file that a user brought, with their choices of how to read it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import pandas as pd

from surveys.core.errors import Note
from surveys.core.tables.files import decode_text, guess_encoding
from surveys.core.tables.reading import notes_on_guess, read_source
from surveys.core.tables.source import Source


@dataclass
class UserFile:
    """Reading it adds to `notes`, which the command or page then shows.

    >>> file = UserFile("word\\ncafé\\n".encode("cp1252"), "menu.csv")
    >>> file.table().word.tolist(), len(file.notes)
    (['café'], 1)
    """

    content: bytes
    name: str
    sheet: str | None = None
    encoding: str | None = None
    notes: list[Note] = field(default_factory=list)

    def source(self, expected: Sequence[str] = ()) -> Source:
        source = read_source(
            self.content, self.name, expected=expected, sheet=self.sheet, encoding=self.encoding
        )
        self.notes += source.notes
        return source

    def table(self, expected: Sequence[str] = ()) -> pd.DataFrame:
        """As `read_table` gives it."""
        return self.source(expected).cells.astype("str")

    def text(self) -> str:
        read_as = self.encoding or guess_encoding(self.content, self.name)
        text = decode_text(self.content, self.name, read_as)
        if not self.encoding:
            self.notes += notes_on_guess(text, self.name, read_as)
        return text

    def plain_notes(self) -> list[str]:
        return without_options(self.notes)


def without_options(notes: Sequence[Note]) -> list[str]:
    """The notes' wording for a user who has no way to name an encoding."""
    return [
        note if isinstance(note, str) else note.for_page({"encoding": "UTF-16"}) for note in notes
    ]
