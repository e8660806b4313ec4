"""Coding a regression's variables as columns, on the people who have them all."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from analysis.core.inference.results import title_of
from analysis.core.inference.specification import Regression
from analysis.core.inference.variables import Variable, Variables, is_yes
from surveys.core.errors import InputError
from surveys.core.labels import shorten
from surveys.core.small_groups import SMALLEST_GROUP

MAX_TERMS = 200
INTERCEPT = "(Intercept)"


@dataclass(frozen=True)
class Part:
    """A variable's value, or with a `level` the 0 or 1 that marks one of its categories."""

    variable: Variable
    level: float | None = None
    origin: float = 0.0

    @property
    def key(self) -> str:
        key = self.variable.key
        return key if self.level is None else f"{key}={self.variable.label_of(self.level)}"

    @property
    def title(self) -> str:
        title = title_of(self.variable)
        if self.level is None:
            return title
        return f"{title}: {shorten(self.variable.label_of(self.level), 40)}"

    def at(self, values: np.ndarray | float) -> np.ndarray:
        return np.asarray(
            values - self.origin if self.level is None else values == self.level, float
        )


@dataclass(frozen=True)
class Term:
    """The product of its parts. The intercept has none."""

    parts: tuple[Part, ...] = ()

    @property
    def key(self) -> str:
        return ":".join(part.key for part in self.parts) or INTERCEPT

    @property
    def title(self) -> str:
        return " × ".join(part.title for part in self.parts) or "Intercept"


@dataclass(frozen=True)
class Design:
    outcome: Variable
    # The class that a logistic model gives the probability of. None for a linear model.
    event: float | None
    # Each variable's values among the people who are used, by key.
    values: Mapping[str, np.ndarray]
    # The categories that occur, by key. The first is the one that the others are compared with.
    levels: Mapping[str, list[float]]
    terms: list[Term]
    # How many terms there are at the end of each step.
    ends: list[int]

    @property
    def is_logistic(self) -> bool:
        return self.event is not None

    @cached_property
    def y(self) -> np.ndarray:
        return Part(self.outcome, self.event).at(self.values[self.outcome.key])

    @cached_property
    def matrix(self) -> np.ndarray:
        ones = np.ones(len(self.y))
        return np.column_stack(
            [math.prod(map(self.column_of, term.parts), start=ones) for term in self.terms]
        )

    def column_of(self, part: Part) -> np.ndarray:
        return part.at(self.values[part.variable.key])

    def row_at(self, chosen: Mapping[str, float]) -> np.ndarray:
        """The terms of someone who has these values, and is average in everything else."""

        def value_of(part: Part) -> float:
            key = part.variable.key
            return float(part.at(chosen[key]) if key in chosen else self.column_of(part).mean())

        return np.array([math.prod(map(value_of, term.parts)) for term in self.terms], dtype=float)

    def fewest_behind(self, term: Term) -> int:
        """The size of the smallest group that the term compares."""
        sides = [
            [self.values[key] == level for level in (self.levels[key][0], part.level)]
            for part in term.parts
            if (key := part.variable.key) in self.levels
        ]
        if not sides:
            return len(self.y)
        return min(int(np.all(cell, axis=0).sum()) for cell in product(*sides))


def who_has(keys: list[str], variables: Variables) -> np.ndarray:
    """A flag for each person, set if they have a value for every key."""
    return np.all([~np.isnan(variables[key].values) for key in keys], axis=0)


def complete_cases(variables: Variables, keys: list[str]) -> dict[str, np.ndarray]:
    has_all = who_has(keys, variables)
    return {key: variables[key].values[has_all] for key in keys}


def event_of(outcome: Variable, values: np.ndarray) -> float | None:
    """Which of two classes is modelled: yes, or else the later one. None for a number."""
    classes = np.unique(values)
    if len(classes) < 2:
        raise InputError(f"Everyone here has the same {title_of(outcome)}, so nothing explains it.")
    if not outcome.is_categorical:
        return None
    if len(classes) > 2:
        raise InputError(
            f"{title_of(outcome)} has {len(classes)} answers without an order. An outcome needs an "
            "order, or just two answers: choose a subgroup that gave one of two."
        )
    first, second = classes.tolist()
    return first if is_yes(outcome.label_of(first)) else second


def categories_in(asked: Regression, variables: Variables) -> list[str]:
    """The predictors that get a term for each category."""
    usual = {key for key, one in variables.items() if one.predicts_as_categories}
    coded = (usual - set(asked.numeric)) | set(asked.categorical)
    return [key for key in asked.named_keys()[1:] if key in coded]


def build_design(asked: Regression, variables: Variables) -> Design:
    keys = asked.named_keys()
    values = complete_cases(variables, keys)
    _require_people(values, variables, terms=len(keys))
    event = event_of(variables[asked.outcome], values[asked.outcome])
    for key in keys[1:]:
        if np.ptp(values[key]) == 0:
            raise InputError(
                f"Everyone here has the same {title_of(variables[key])}, so it predicts nothing. "
                "Leave it out."
            )
    levels = {key: _levels(values[key]) for key in categories_in(asked, variables)}

    def parts_of(key: str) -> list[Part]:
        if key in levels:
            return [Part(variables[key], level) for level in levels[key][1:]]
        origin = float(values[key].mean()) if key in asked.centred_keys else 0.0
        return [Part(variables[key], origin=origin)]

    parts = {key: parts_of(key) for key in keys[1:]}
    # Counted before they are made, since two long lists of categories have millions of products.
    products = sum(len(parts[one]) * len(parts[other]) for one, other in asked.interactions)
    if (count := 1 + sum(map(len, parts.values())) + products) > MAX_TERMS:
        raise InputError(
            f"This model has {count:,} terms, with its categories. The most is {MAX_TERMS}."
        )
    _require_people(values, variables, terms=count)
    terms, ends = [Term()], []
    for step in asked.all_steps:
        terms += [Term((part,)) for key in step for part in parts[key]]
        ends.append(len(terms))
    for one, other in asked.interactions:
        terms += map(Term, product(parts[one], parts[other]))
    ends += [len(terms)] * bool(asked.interactions)
    return Design(variables[asked.outcome], event, values, levels, terms, ends)


def _levels(values: np.ndarray) -> list[float]:
    """The first is the reference, unless it is so rare that every comparison would be vague."""
    found, counts = np.unique(values, return_counts=True)
    reference = 0 if counts[0] >= SMALLEST_GROUP else int(counts.argmax())
    return [float(found[reference]), *np.delete(found, reference).tolist()]


def _require_people(values: Mapping[str, np.ndarray], variables: Variables, terms: int) -> None:
    people, needed = len(next(iter(values.values()))), terms + SMALLEST_GROUP
    if people >= needed:
        return
    message = (
        f"Too few people: this model needs at least {needed} with a value for every variable, "
        f"and there are {people}."
    )
    lacking = {key: int(np.isnan(variables[key].values).sum()) for key in values}
    if lacking[worst := max(lacking, key=lacking.__getitem__)]:
        message += f" {title_of(variables[worst])} is missing most often."
    raise InputError(message)
