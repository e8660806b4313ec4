"""Sending a file that must be written whole before its first byte can go out."""

import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO

from surveys.core.limits import MEGABYTE


def stream_temporary_file(write: Callable[[Path], None]) -> Iterator[bytes]:
    """Call `write` with a path in a private folder, and return that file's bytes in pieces.

    `write` runs at once, so its errors are raised before a download starts. The folder is
    deleted as soon as the file is open for reading, so an abandoned download leaves nothing.
    """
    with tempfile.TemporaryDirectory(prefix="persense-export-") as folder:
        path = Path(folder, "download")
        write(path)
        return _read_and_close(path.open("rb"))


def _read_and_close(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        yield from iter(lambda: file.read(MEGABYTE), b"")
