"""Placing one person's trait score: its error band, and its rank in a sample."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from typing import Literal

from surveys.core.frozen import Frozen
from surveys.core.instruments import INVENTORIES, load_inventory, read_instrument
from surveys.core.question import Question
from surveys.core.questionnaire import Questionnaire, as_read
from surveys.core.scoring import Scale, Scoring
from surveys.core.small_groups import SMALLEST_GROUP

SMALLEST_SAMPLE = 30
# Coarse steps also keep one new person's score from being inferred from a change.
PERCENT_STEP = 5
Z_90 = 1.645


@dataclass(frozen=True)
class Rank:
    """`percent` of `people` score lower. Near either end it is only a bound."""

    percent: int
    people: int
    bound: Literal["", "at least", "at most"] = ""


class Norm(Frozen):
    """How a sample scored on one scale. Without a sample, `scores` and `counts` are empty."""

    alpha: float | None = None
    sd: float | None = None
    scores: tuple[float, ...] = ()
    counts: tuple[int, ...] = ()

    @property
    def margin(self) -> float | None:
        """Half a 90% band, from the standard error of measurement.

        >>> round(Norm(alpha=0.84, sd=1.0).margin, 3)
        0.658
        """
        if not self.sd or self.alpha is None or not 0 < self.alpha < 1:
            return None
        return Z_90 * self.sd * math.sqrt(1 - self.alpha)

    def rank(self, score: float, *, among_them: bool = False) -> Rank | None:
        """Ties count as half. `among_them` leaves the person out of their own comparison."""
        people = sum(self.counts) - among_them
        if people < SMALLEST_SAMPLE:
            return None
        tally = list(zip(self.scores, self.counts, strict=True))
        lower = sum(count for value, count in tally if value < score - 1e-6)
        higher = sum(count for value, count in tally if value > score + 1e-6)
        percent = 100 * (lower + (people - lower - higher) / 2) / people
        step = 1 if people >= 100 * SMALLEST_GROUP else PERCENT_STEP
        least = math.ceil(100 * SMALLEST_GROUP / people / step) * step
        if percent < least:
            return Rank(least, people, "at most")
        if percent > 100 - least:
            return Rank(100 - least, people, "at least")
        return Rank(stepped(percent, step), people)


def stepped(percent: float, step: int = PERCENT_STEP) -> int:
    return round(percent / step) * step


def bundled_form(questionnaire: Questionnaire, scale: Scale) -> tuple[str, str] | None:
    """The inventory and trait that a scale is, if its items, keys and steps are exactly those."""
    if scale.method != "mean" or scale.ends != (1, 5):
        return None
    return _bundled_scales().get(
        _content(questionnaire.items_of(scale), scale, questionnaire.scoring)
    )


def bundled_norm(form: tuple[str, str] | None) -> Norm:
    """`form` comes from `bundled_form`. Without one, the norm is empty."""
    return _bundled_norms()[form[0]][form[1]] if form else Norm()


def _content(items: Iterable[Question], scale: Scale, scoring: Scoring) -> frozenset[object]:
    read = (as_read(item, scoring.variable(item.key), scale.purpose) for item in items)
    return frozenset(
        (
            item.text,
            item.key in scale.reversed,
            *((item.labels[c], p) for c, p in item.points.items()),
        )
        for item in read
    )


@cache
def _bundled_scales() -> dict[frozenset[object], tuple[str, str]]:
    return {
        _content((i for i in form.items if i.key in scale.items), scale, form.scoring): (
            form.name,
            scale.key,
        )
        for form in map(load_inventory, INVENTORIES)
        for scale in form.scoring.scales
    }


@cache
def _bundled_norms() -> dict[str, dict[str, Norm]]:
    return {
        inventory: {trait: Norm(**figures) for trait, figures in traits.items()}
        for inventory, traits in read_instrument("norms").items()
    }
