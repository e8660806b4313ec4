"""A scale's steps and items as people type or paste them, one on each line."""

import re
from collections.abc import Sequence

from surveys.core.codes import MAX_CODE, written
from surveys.core.errors import InputError
from surveys.core.frozen import first_repeated
from surveys.core.questionnaire import MAX_QUESTIONS
from surveys.core.scoring import Step
from surveys.core.steps import check_steps
from surveys.core.tables.spelling import fold

NUMBER = r"[-+−]?\d{1,9}(?:[.,]\d+)?"
# "0 = Never", "0 - Never", "0. Never" and two cells of a spreadsheet, but not "1-2 times".
POINTS_FIRST = re.compile(rf"\(?({NUMBER})(?:\s*[=\t]\s*|\s*[-–:.)]\s*(?=[^\d\s]))(.+)")
POINTS_LAST = re.compile(rf"(.+?)\s*[=\t(]\s*({NUMBER})\)?")
NUMBERING = re.compile(r"\A(?:[-–•*]\s+)?(?:\(?\d{1,4}(?:[.):](?!\d)|\t|\s[-–]\s)\s*)?")
REVERSED_MARK = re.compile(r"\s*[(\[]\s*(?:r|reversed?)\s*[)\]](\.?)\Z", re.IGNORECASE)


def read_steps(text: str) -> tuple[Step, ...]:
    """Steps without points count 1, 2, 3 in the order typed.

    >>> [(step.points, step.label) for step in read_steps("1 - Often\\n0 = Never")]
    [(0.0, 'Never'), (1.0, 'Often')]
    """
    lines = _lines(text)
    if not 2 <= len(lines) <= MAX_CODE:
        raise InputError(f"Give from 2 to {MAX_CODE} steps, one on each line.")
    stated = [_stated_step(line) for line in lines]
    steps = [step for step in stated if step]
    if not steps and not all(re.match(rf"{NUMBER}\s", line) for line in lines):
        steps = [Step(label=line, points=n) for n, line in enumerate(lines, start=1)]
    if len(steps) < len(lines):
        raise InputError(
            f"It is not clear what “{lines[stated.index(None)]}” is worth. Write every step as "
            "its points, an equals sign and its label, such as “0 = Never”."
        )
    check_steps(steps)
    if label := first_repeated(fold(step.label) for step in steps):
        raise InputError(f"Two steps are called “{label}”.")
    if len({step.points for step in steps}) == 1:
        raise InputError("The steps cannot all be worth the same.")
    return tuple(sorted(steps, key=lambda step: step.points))


def write_steps(steps: Sequence[Step]) -> str:
    return "\n".join(f"{written(s.points)} = {' '.join(s.label.split())}" for s in steps)


def read_items(text: str) -> dict[str, bool]:
    """Each item's wording, and whether it is marked as reversed.

    >>> read_items("1. I am calm. (R)\\n\\n2) I worry.")
    {'I am calm.': True, 'I worry.': False}
    """
    lines = _lines(text)
    if len(lines) > MAX_QUESTIONS:
        raise InputError(f"A questionnaire can have {MAX_QUESTIONS:,} questions.")
    # "1 I am calm" is numbered only if the lines count up, since "3 meals a day" is not.
    counts_up = len(lines) > 1 and all(
        line.startswith(f"{n} ") for n, line in enumerate(lines, start=1)
    )
    items: dict[str, bool] = {}
    for line in lines:
        bare = line.partition(" ")[2] if counts_up and " - " not in line[:7] else line
        wording, marks = REVERSED_MARK.subn(r"\1", " ".join(NUMBERING.sub("", bare).split()))
        if not wording:
            raise InputError(f"The line “{line}” has no wording.")
        if wording in items:
            raise InputError(f"“{wording}” is in the list twice.")
        items[wording] = bool(marks)
    return items


def _lines(text: str) -> list[str]:
    # Runs of spaces are shortened here, which also keeps the patterns quick on any input.
    lines = (re.sub(r"\s+", _one_space, line.strip()) for line in text.splitlines())
    return [line for line in lines if line]


def _one_space(run: re.Match[str]) -> str:
    return "\t" if "\t" in run[0] else " "


def _stated_step(line: str) -> Step | None:
    if re.fullmatch(NUMBER, line):
        number, label = line, line
    elif found := POINTS_FIRST.fullmatch(line):
        number, label = found.groups()
    elif found := POINTS_LAST.fullmatch(line):
        label, number = found.groups()
    else:
        return None
    return Step(label=label, points=float(number.replace(",", ".").replace("−", "-")))
