"""Reading an interaction: simple slopes (Aiken and West, 1991), and their plot."""

from collections.abc import Container
from dataclasses import dataclass
from itertools import cycle

import numpy as np

from analysis.core.inference.design import Design, Part
from analysis.core.inference.fitting import Estimate, Fit
from analysis.core.inference.regression import predicted
from analysis.core.inference.results import figure, title_of
from analysis.core.inference.variables import Variable
from surveys.core import charts
from surveys.core.labels import shorten

TONES = ("accent", "trait-e", "trait-a", "trait-n", "trait-o", "baseline")
SPREAD = {-1: "low (−1 SD)", 0: "average", 1: "high (+1 SD)"}


def in_reading_order(one: str, other: str, categories: Container[str]) -> tuple[str, str]:
    """The predictor and the moderator. A number's slope within each category reads best."""
    return (other, one) if one in categories and other not in categories else (one, other)


@dataclass(frozen=True)
class SimpleSlope:
    effect: str
    where: str
    b: Estimate


@dataclass(frozen=True)
class Interaction:
    design: Design
    fit: Fit
    predictor: Variable
    moderator: Variable
    # Categories with fewer people are left out.
    floor: int

    @classmethod
    def of(
        cls, design: Design, fit: Fit, one: Variable, other: Variable, floor: int
    ) -> "Interaction":
        named = {one.key: one, other.key: other}
        predictor, moderator = in_reading_order(one.key, other.key, design.levels)
        return cls(design, fit, named[predictor], named[moderator], floor)

    def simple_slopes(self) -> list[SimpleSlope]:
        """Each is the difference between two fitted values, so its error is exact."""
        start, *ends = self.design.levels.get(self.predictor.key, [0.0, 1.0])
        is_number = self.predictor.key not in self.design.levels
        return [
            SimpleSlope(
                Part(self.predictor, None if is_number else end).title,
                where,
                self.fit.estimate(self._row(end, held) - self._row(start, held)),
            )
            for end in ends
            for where, held in self._places(self.moderator)
            if self._is_shown(end, held) and self._is_shown(start, held)
        ]

    def chart(self) -> charts.Chart:
        outcome, predictor = title_of(self.design.outcome), title_of(self.predictor)
        if self.design.event is not None:
            outcome = f"Probability of {Part(self.design.outcome, self.design.event).title}"
        title = f"{predictor} × {title_of(self.moderator)}"
        summary = "Fitted values with 95% intervals, with the other predictors at their means."
        places, lines, rows = self._places(self.predictor), [], []
        for (where, held), tone in zip(self._places(self.moderator), cycle(TONES)):
            if not (shown := [(name, x) for name, x in places if self._is_shown(x, held)]):
                continue
            fitted = [
                predicted(self.design, self.fit.estimate(self._row(x, held))) for _, x in shown
            ]
            # Where there is no error, the interval shrinks to its point.
            fitted = [(y, y, y) if np.isnan(low) else (y, low, high) for y, low, high in fitted]
            y, low, high = map(list, zip(*fitted, strict=True))
            lines.append(charts.Line(where, [x for _, x in shown], y, tone, low=low, high=high))
            rows += [
                charts.IntervalRow(f"{where}, {name}", *point, tone)
                for (name, _), point in zip(shown, fitted, strict=True)
            ]
        if self.predictor.key in self.design.levels:
            return charts.intervals(title, f"{outcome}. {summary}", rows, label_header="Group")
        summary += f" The points are the mean of {predictor}, and one SD below and above it."
        return charts.lines(
            title, summary, lines, x_name=predictor, y_name=outcome, x_form="{:g}".format
        )

    def _places(self, variable: Variable) -> list[tuple[str, float]]:
        title, values = title_of(variable), self.design.values[variable.key]
        if levels := self.design.levels.get(variable.key):
            return [(f"{title}: {shorten(variable.label_of(at), 40)}", at) for at in sorted(levels)]
        places = {name: float(values.mean() + n * values.std(ddof=1)) for n, name in SPREAD.items()}
        return [(f"{title} {name}, {figure(at)}", at) for name, at in places.items()]

    def _row(self, x: float, held: float) -> np.ndarray:
        return self.design.row_at({self.predictor.key: x, self.moderator.key: held})

    def _is_shown(self, x: float, held: float) -> bool:
        within = np.ones(len(self.design.y), dtype=bool)
        for key, value in ((self.predictor.key, x), (self.moderator.key, held)):
            if key in self.design.levels:
                within &= self.design.values[key] == value
        return bool(within.sum() >= self.floor)
