"""Reading a corpus's file. Text is streamed, since it may be far larger than any table."""

import gzip
import io
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import IO, cast

from surveys.core.errors import InputError, Note
from surveys.core.limits import MAX_FILE_BYTES, MAX_UNPACKED_BYTES, MEGABYTE, check_size
from surveys.core.tables import decode_text, find_column
from surveys.core.tables.files import guess_encoding
from surveys.core.tables.reading import notes_on_guess
from surveys.core.tables.spelling import fold
from surveys.core.tables.user_file import UserFile

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".sav", ".zsav", ".dta")
LONGEST_LINE = 100_000


@dataclass
class CorpusReader:
    """Reading adds to `notes`, as for a `UserFile`."""

    name: str
    column: str = ""
    sheet: str = ""
    encoding: str = ""
    notes: list[Note] = field(default_factory=list)

    def read(self, file: IO[bytes]) -> Iterator[tuple[str, float]]:
        """Each line of a text or cell of a table, with the share of the file read so far."""
        size = file.seek(0, io.SEEK_END)
        file.seek(0)
        name = self.name.lower()
        content = cast(IO[bytes], gzip.GzipFile(fileobj=file)) if name.endswith(".gz") else file
        try:
            if PurePath(name.removesuffix(".gz")).suffix in TABLE_SUFFIXES:
                cells = self._cells(content.read(MAX_FILE_BYTES + 1))
                yield from ((cell, row / len(cells)) for row, cell in enumerate(cells))
            else:
                yield from ((line, file.tell() / size) for line in self._lines(content))
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise InputError(f"{self.name} is damaged, or is not a gzip file.") from None
        except UnicodeError:
            cause = f"is not valid {self.encoding} text" if self.encoding else "mixes encodings"
            raise InputError(f"{self.name} {cause}. Save it as UTF-8.") from None

    def _lines(self, content: IO[bytes]) -> Iterator[str]:
        head = content.read(MEGABYTE)
        content.seek(0)
        if head.startswith(b"%PDF-"):
            raise InputError(f"{self.name} is not a text file. Save it as text or CSV, in UTF-8.")
        text = io.TextIOWrapper(content, self._encoding_of(head))
        while line := text.readline(LONGEST_LINE):
            check_size(self.name, content.tell(), MAX_UNPACKED_BYTES)
            yield line
        text.detach()

    def _encoding_of(self, head: bytes) -> str:
        if self.encoding:
            decode_text(b"\0" * 4, self.name, self.encoding)  # refuses a name that is no encoding
            return self.encoding
        # A start that is plain ASCII says nothing about the rest of a long file.
        if head.isascii() and b"\0" not in head:
            return "utf-8"
        guess = guess_encoding(head, self.name)
        self.notes += notes_on_guess(head.decode(guess, "ignore"), self.name, guess)
        return guess

    def _cells(self, content: bytes) -> list[str]:
        file = UserFile(content, self.name, self.sheet, self.encoding, self.notes)
        table = file.table([self.column] if self.column else [])
        if self.column:
            return table[find_column(table, self.column)].tolist()
        best = max(table.columns, key=lambda one: (fold(one) == "text", table[one].str.len().sum()))
        self.notes.append(f"The texts of {self.name} were taken from its column “{best}”.")
        return table[best].tolist()
