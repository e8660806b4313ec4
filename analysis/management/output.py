"""Where a command's file goes."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path

from surveys.core.errors import InputError


def write_output(content: Iterable[bytes], path: Path | None) -> None:
    """To standard output, or to a file that appears whole or not at all."""
    if path is None:
        sys.stdout.buffer.writelines(content)
        sys.stdout.buffer.flush()
        return
    if path.is_dir() or not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: name a file in a folder that exists.")
    if path.exists() and not path.is_file():
        # A pipe or a device must be written to, not replaced.
        with path.open("wb") as device:
            device.writelines(content)
        return
    unfinished = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        with unfinished.open("wb") as file:
            file.writelines(content)
        unfinished.replace(path.resolve())
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from error
    finally:
        unfinished.unlink(missing_ok=True)
