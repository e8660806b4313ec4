"""Which items each person is shown, and in what order."""

import math
from collections.abc import Callable

import numpy as np

# Gives (people, items): how many questions each person sees before each item, or UNSEEN.
Design = Callable[[int, int, np.random.Generator], np.ndarray]
UNSEEN = -1


def in_order(people: int, items: int, rng: np.random.Generator) -> np.ndarray:
    return np.tile(np.arange(items), (people, 1))


def around_checks(people: int, items: int, rng: np.random.Generator) -> np.ndarray:
    """Another question, such as an attention check, follows every twelve items."""
    places = in_order(people, items, rng)
    return places + places // 12


def a_third_each(people: int, items: int, rng: np.random.Generator) -> np.ndarray:
    seen = rng.random((people, items)) < 1 / 3
    return np.where(seen, seen.cumsum(axis=1) - 1, UNSEEN)


def sections(
    people: int, items: int, rng: np.random.Generator, *, size: int, shown: int
) -> np.ndarray:
    """Each person gets so many sections, drawn at random and in a random order."""
    turns = rng.random((people, math.ceil(items / size))).argsort(axis=1)
    turns = turns[:, np.arange(items) // size]
    return np.where(turns < shown, turns.argsort(axis=1, kind="stable").argsort(axis=1), UNSEEN)
