"""A file that a user brought, with their choices of how to read it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import pandas as pd

from surveys.core.errors import Note
from surveys.core.tables.files import decode_text, guess_encoding
from surveys.core.tables.reading import notes_on_guess, read_source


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

    def table(self, expected: Sequence[str] = ()) -> pd.DataFrame:
        """As `read_table` gives it."""
        source = read_source(
            self.content, self.name, expected=expected, sheet=self.sheet, encoding=self.encoding
        )
        self.notes += source.notes
        return source.cells.astype("str")

    def text(self) -> str:
        read_as = self.encoding or guess_encoding(self.content, self.name)
        text = decode_text(self.content, self.name, read_as)
        if not self.encoding:
            self.notes += notes_on_guess(text, self.name, read_as)
        return text
