"""Clearing erased rows out of SQLite's write-ahead log, where they linger until written over."""

from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.db import connection

WAIT_FOR_READERS_MS = 250


def flush_erased() -> None:
    """Call after an erasure has committed. It also leaves a reminder for the worker's sweep.

    The log may be in use now, and results that included the person are replaced only later.
    """
    leave_reminder()
    empty_log()


def leave_reminder() -> None:
    # A full disk must not turn a finished erasure into an error.
    with suppress(OSError):
        _reminder().touch()


def take_reminder() -> bool:
    try:
        _reminder().unlink()
    except FileNotFoundError:
        return False
    return True


def empty_log() -> bool:
    """Gives up soon, and returns False, if the log is in use."""
    if connection.vendor != "sqlite":
        return True
    with connection.cursor() as cursor:
        (usual_wait,) = cursor.execute("PRAGMA busy_timeout").fetchone()
        cursor.execute(f"PRAGMA busy_timeout = {WAIT_FOR_READERS_MS}")
        try:
            was_busy, *_ = cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        finally:
            cursor.execute(f"PRAGMA busy_timeout = {usual_wait}")
    return not was_busy


def _reminder() -> Path:
    return settings.DATA_DIR / "flush-erased"
