"""Reading a table from text, Excel, SPSS or Stata. The content tells which, not the name."""

import io
import re
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from surveys.core.errors import Advice, InputError, Message
from surveys.core.limits import check_size
from surveys.core.tables.delimited import read_delimited
from surveys.core.tables.files import decode_in_pieces, guess_encoding
from surveys.core.tables.source import Source
from surveys.core.tables.workbooks import read_xlsx

# Before release 13, a Stata file starts with its version, its byte order and a 1.
STATA = re.compile(rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01")
OTHER_FORMATS = {
    b"%PDF-": "a PDF",
    b"\x1f\x8b": "compressed",
    b"PAR1\x15": "a Parquet file",
}


def read_table(content: bytes, name: str, *, expected: Sequence[str] = ()) -> pd.DataFrame:
    r"""Read a file into stripped strings, "" where empty, indexed by row number in the file.

    `expected` names columns that the caller needs, which helps to find the header.

    >>> read_table(b"Wave 1\n\nid;E1\n7; 4\n", "wave.csv").to_dict("index")
    {4: {'id': '7', 'E1': '4'}}
    """
    return read_source(content, name, expected=expected).cells.astype("str")


def read_source(
    content: bytes,
    name: str,
    *,
    expected: Sequence[str] = (),
    sheet: str | None = None,
    encoding: str | None = None,
) -> Source:
    """The cells in their compact form, with all that the file says about its columns."""
    check_size(name, len(content))
    if content.startswith(b"PK\x03\x04"):
        return read_xlsx(content, name, expected, sheet)
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        from surveys.core.tables.xls import read_xls  # slow to import

        return read_xls(content, name, expected, sheet)
    if (is_spss := content.startswith((b"$FL2", b"$FL3"))) or STATA.match(content):
        from surveys.core.tables.labelled import read_labelled  # slow to import

        return read_labelled(content, name, "SPSS" if is_spss else "Stata")
    for signature, kind in OTHER_FORMATS.items():
        if content.startswith(signature):
            raise InputError(f"{name} is {kind}. Save it as CSV, Excel, SPSS .sav or Stata .dta.")
    read_as = encoding or guess_encoding(content, name)
    sample = ""
    if encoding or not content.isascii() or b"\r" in content or b"\0" in content:
        content, sample = _as_utf8(content, name, read_as)
    source = read_delimited(content, expected)
    guessed = () if encoding else notes_on_guess(sample, name, read_as)
    return replace(source, notes=(*source.notes, *guessed))


def _as_utf8(content: bytes, name: str, encoding: str) -> tuple[bytes, str]:
    """The decoded text as UTF-8, and the first piece of it that is not ASCII."""
    utf8, sample = io.BytesIO(), ""
    for piece in decode_in_pieces(content, name, encoding):
        utf8.write(piece.encode(errors="replace"))
        sample = piece if sample.isascii() else sample
    return utf8.getvalue(), sample


def notes_on_guess(text: str, name: str, encoding: str) -> tuple[Message, ...]:
    """What to tell the user of a text that was decoded by a guess at its encoding."""
    is_certain = text.isascii() or encoding.lower().startswith("utf")
    return () if is_certain else (_guessed_encoding_note(text, name, encoding),)


def _guessed_encoding_note(text: str, name: str, encoding: str) -> Message:
    """Show a sample: only a reader of the language can tell whether the guess was right."""
    first = next(re.finditer(r"[^\0-\x7f]", text)).start()
    before = re.split(r"\W", text[max(first - 20, 0) : first])[-1]
    sample = before + re.split(r'[,;|"\t\n]', text[first : first + 30])[0]
    return Message(
        f"{name} is not Unicode and does not state its encoding. It was read as {encoding}, which "
        f"gives “{sample}”. Central European text is often cp1250, and Cyrillic cp1251.",
        Advice("If those letters are wrong, save it as UTF-8 or", "encoding", "cp1250"),
    )
