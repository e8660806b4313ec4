"""From a path to bytes, and from bytes to text."""

import io
from collections.abc import Iterator
from pathlib import Path

import chardet

from surveys.core.errors import InputError
from surveys.core.limits import MAX_FILE_BYTES, MEGABYTE, check_size

# A few accented words cannot tell one legacy code page from the next, so only one is offered.
ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "cp932")


def read_file(path: str | Path) -> bytes:
    """A file's content. One past the size limit is refused unread."""
    path = Path(path)
    check_size(path.name, path.stat().st_size)
    with path.open("rb") as file:
        # A pipe has no size until it is read.
        content = file.read() if path.is_file() else file.read(MAX_FILE_BYTES + 1)
    check_size(path.name, len(content))
    return content


def guess_encoding(content: bytes, name: str) -> str:
    # An accent may come in the last line, so every byte is examined unless all are ASCII.
    evidence = 10_000 if content.isascii() else len(content) + 1
    found = chardet.detect(
        content, max_bytes=evidence, include_encodings=ENCODINGS, prefer_superset=True
    )
    if not found["encoding"]:
        raise InputError(f"{name} is not a text file. Save it as CSV or text, in UTF-8.")
    return found["encoding"]


def decode_text(content: bytes, name: str, encoding: str | None = None) -> str:
    r"""Text with \n line ends, and without a byte-order mark or NULs.

    >>> decode_text("Café\r\n".encode("cp1252"), "menu.txt")
    'Café\n'
    """
    return "".join(decode_in_pieces(content, name, encoding or guess_encoding(content, name)))


def decode_in_pieces(content: bytes, name: str, encoding: str) -> Iterator[str]:
    """As `decode_text`. One emoji would make a whole text take four bytes for every character."""
    try:
        stream = io.TextIOWrapper(io.BytesIO(content), encoding)
        piece = stream.read(MEGABYTE).removeprefix("\ufeff")
        while piece:
            yield piece.replace("\0", "")
            piece = stream.read(MEGABYTE)
    except LookupError:
        raise InputError(f"There is no encoding {encoding!r}. Try cp1250 or gb18030.") from None
    except UnicodeError:
        raise InputError(f"{name} is not valid {encoding} text. Save it as UTF-8.") from None
