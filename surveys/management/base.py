"""What every PerSense command shares: data to stdout, one clear message to stderr."""

from argparse import ArgumentTypeError
from collections.abc import Callable
from typing import Any, TypeVar

from django.core.management.base import BaseCommand, CommandError

from surveys.core.errors import InputError
from surveys.models import Study

Number = TypeVar("Number", int, float)


class PersenseCommand(BaseCommand):
    requires_system_checks: list[str] = []
    suppressed_base_arguments = {
        "--force-color",
        "--no-color",
        "--pythonpath",
        "--settings",
        "--traceback",
        "--verbosity",
        "--version",
    }

    def execute(self, *args: Any, **options: Any) -> str | None:
        try:
            return super().execute(*args, **options)
        except InputError as error:
            raise CommandError(str(error)) from error
        except Study.DoesNotExist as error:
            raise CommandError("The study was deleted.") from error
        except (FileNotFoundError, IsADirectoryError, NotADirectoryError, PermissionError) as error:
            raise CommandError(f"{error.filename}: {error.strerror}.") from error

    def note(self, message: str) -> None:
        self.stderr.write(message, style_func=str)


def whole_number(low: int, high: int) -> Callable[[str], int]:
    return _bounded(int, "a whole number", low, high)


def number(low: float, high: float) -> Callable[[str], float]:
    return _bounded(float, "a number", low, high)


def _bounded(
    convert: Callable[[str], Number], kind: str, low: Number, high: Number
) -> Callable[[str], Number]:
    def parse(text: str) -> Number:
        try:
            if low <= (value := convert(text)) <= high:
                return value
        except ValueError:
            pass
        raise ArgumentTypeError(f"{text!r} is not {kind} from {low:,} to {high:,}")

    return parse
