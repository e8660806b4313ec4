"""Qualtrics writes its JSON from PHP, so a value's type varies. These read any type as one."""

import math
from typing import Any

Table = dict[str, Any]


def table(value: Any) -> Table:
    """A table whose keys count from 0 is written as a list.

    >>> table(["a", "b"]), table(None)
    ({'0': 'a', '1': 'b'}, {})
    """
    if isinstance(value, list):
        return {str(index): one for index, one in enumerate(value)}
    return value if isinstance(value, dict) else {}


def within(value: Any, *path: str) -> Table:
    for name in path:
        value = table(value).get(name)
    return table(value)


def tables(value: Any) -> list[Table]:
    return [one for one in table(value).values() if isinstance(one, dict)]


def text(value: Any) -> str:
    """Without NULs and lone surrogates, which databases refuse."""
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return ""
    return str(value).replace("\0", "").encode(errors="ignore").decode()


def texts(value: Any) -> list[str]:
    return [text(one) for one in table(value).values()]


def number(value: Any) -> float | None:
    try:
        found = float(text(value))
    except ValueError:
        return None
    return found if math.isfinite(found) else None


def count(value: Any) -> int:
    """
    >>> count("3"), count(""), count(-1)
    (3, 0, 0)
    """
    return max(int(number(value) or 0), 0)


def flag(value: Any) -> bool:
    return value is True or text(value).lower() in ("true", "on", "yes", "1")
