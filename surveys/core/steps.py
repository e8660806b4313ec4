"""The steps that a question's own options declare, and fitting options to a scale's steps."""

import math
import re
from collections.abc import Sequence

from surveys.core.numbered_labels import NUMBERED_LABEL
from surveys.core.questionnaire import IMPORTED, Option, Question
from surveys.core.scoring import OptionPoints, Step

DECLINES = re.compile(
    r"(i )?((would )?(prefer|rather) not( to)? (say|answer|disclose)|decline to (answer|say))\.?"
)
# Off the scale, but a real option where the others have no order.
OFF_SCALE = re.compile(r"(i )?(do not|don't) know|not applicable|does not apply|no answer")


def declines(label: str) -> bool:
    """
    >>> declines("I would rather not say"), declines("Never")
    (True, False)
    """
    return bool(DECLINES.fullmatch(_folded(label)))


def is_off_scale(label: str) -> bool:
    return declines(label) or _folded(label) == "n/a" or bool(OFF_SCALE.fullmatch(_folded(label)))


def declared_points(question: Question) -> OptionPoints:
    """What the options say that they are worth: their numbers, or else 1, 2, 3 from low to high.

    "Don't know" and its like count as no answer at either end of the list. In the middle they
    are a step.
    """
    steps = [option for option in question.substantive_options if not declines(option.label)]
    for end in (0, -1):
        while len(steps) > 1 and is_off_scale(steps[end].label):
            del steps[end]
    codes = [option.code for option in steps]
    # Codes that count down were typed that way, and exports show them.
    counts_down = codes == sorted(codes, reverse=True)
    ranks = range(len(steps), 0, -1) if counts_down else range(1, len(steps) + 1)
    points = _stated_numbers(question, steps) or map(float, ranks)
    return dict.fromkeys(question.labels) | dict(zip(codes, points, strict=True))


def steps_of(question: Question, points: OptionPoints | None = None) -> tuple[Step, ...]:
    """The question's options as the steps of a scale, from low to high."""
    points = declared_points(question) if points is None else points
    worth = {question.labels[code]: value for code, value in points.items() if value is not None}
    steps = (Step(label=label, points=value) for label, value in worth.items())
    return tuple(sorted(steps, key=lambda step: step.points))


def match_steps(question: Question, steps: Sequence[Step]) -> OptionPoints:
    """The points of each option that names a step, by its label or else by its stated number.

    An option that names none is left out, for a person to settle. Position is never used.
    """
    by_label = {_folded(step.label): step.points for step in steps}
    matched: OptionPoints = {}
    unmatched = []
    for option in question.options:
        if not option.declines and _folded(option.label) in by_label:
            matched[option.code] = by_label[_folded(option.label)]
        elif option.declines or is_off_scale(option.label):
            matched[option.code] = None
        else:
            unmatched.append(option)
    for option, number in zip(unmatched, _stated_numbers(question, unmatched), strict=False):
        if number in by_label.values():
            matched[option.code] = number
    return matched


def _stated_numbers(question: Question, options: Sequence[Option]) -> list[float]:
    """A number for each option from a file's values or from the labels; else none."""
    # The codes of a question made here are only its options' places.
    if question.origin == IMPORTED or any(o.source_value for o in question.substantive_options):
        try:
            values = [float(option.value) for option in options]
        except ValueError:
            values = [math.nan]
        if all(map(math.isfinite, values)):
            return values
    found = [NUMBERED_LABEL.fullmatch(_folded(option.label)) for option in options]
    return [float(match[1]) for match in found if match] if all(found) else []


def _folded(label: str) -> str:
    return " ".join(label.casefold().replace("’", "'").replace("−", "-").split())
