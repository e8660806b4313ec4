"""The exact options that would settle what a file leaves open."""

import shlex
from collections.abc import Collection, Iterable
from itertools import groupby

from surveys.core.errors import Advice
from surveys.core.labels import shorten


def column_list(columns: Iterable[str], chosen: Collection[str]) -> str:
    """Some of a file's columns as a command takes them.

    >>> column_list("abcdef", "abcdf")
    'a:d,f'
    """
    runs = (list(run) for is_chosen, run in groupby(columns, chosen.__contains__) if is_chosen)
    return ",".join(f"{run[0]}:{run[-1]}" if len(run) > 2 else ",".join(run) for run in runs)


def column_advice(opening: str, option: str, columns: str, value: str) -> Advice:
    return Advice(opening, option, shlex.quote(f"{columns}={value}"))


def columns_advice(opening: str, option: str, columns: str) -> Advice:
    return Advice(opening, option, shlex.quote(columns))


def missing_code_advice(columns: str, value: str) -> Advice:
    value = shorten(value)
    return column_advice(f'If {value} means "no answer",', "missing", columns, value)
