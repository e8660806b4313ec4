"""One-against-one support vector machines with C = 1.

The solver is sequential minimal optimisation with second-order selection (Fan, Chen and Lin,
2005), on a kernel matrix that all pairs of classes share.
"""

import math
from collections.abc import Callable

import numpy as np
from numpy import float32, uint64

from analysis.core.compiling import kernel
from analysis.core.evaluation import assign_folds
from analysis.core.grid.folds import Fold

TOLERANCE = 1e-3
# Single precision can stall just short of the tolerance.
MOST_STEPS_PER_ROW = 200
FAR = float32(1e30)

Similarity = Callable[[np.ndarray, np.ndarray, float], np.ndarray]


def linear(rows: np.ndarray, others: np.ndarray, gamma: float) -> np.ndarray:
    return rows @ others.T


def quadratic(rows: np.ndarray, others: np.ndarray, gamma: float) -> np.ndarray:
    products = (gamma * rows) @ others.T
    return np.square(products, out=products)


def radial(rows: np.ndarray, others: np.ndarray, gamma: float) -> np.ndarray:
    exponents = (2 * gamma * rows) @ others.T
    exponents -= gamma * np.square(rows).sum(axis=1, keepdims=True)
    exponents -= gamma * np.square(others).sum(axis=1)
    return np.exp(exponents, out=exponents)


def svm(fold: Fold, similarity: Similarity, seed: int, part_rows: int | None = None) -> np.ndarray:
    """With `part_rows`, a committee votes: one machine on each part of the training rows."""
    gamma = 1 / (fold.train.shape[1] * float(fold.train.var()) or 1)
    parts = math.ceil(len(fold.train) / part_rows) if part_rows else 1
    part_of_row = assign_folds(fold.labels, seed=seed, folds=parts)
    votes, margins = np.zeros((2, len(fold.classes), len(fold.test)))
    for part in range(parts):
        rows = np.flatnonzero(part_of_row == part)
        rows = rows[np.argsort(fold.labels[rows], kind="stable")]
        starts = np.searchsorted(fold.labels[rows], np.arange(len(fold.classes) + 1))
        train = fold.train[rows]
        gram, to_test = similarity(train, train, gamma), similarity(train, fold.test, gamma)
        _vote_in_pairs(gram, to_test, starts, votes, margins)
    if parts > 1:
        # A committee often ties. This is worth less than one vote.
        votes += margins / (np.abs(margins) + 1) / 3
    return votes.argmax(axis=0)


@kernel
def _vote_in_pairs(
    gram: np.ndarray,
    to_test: np.ndarray,
    starts: np.ndarray,
    votes: np.ndarray,
    margins: np.ndarray,
) -> None:
    """Rows are in class order, and class c has those from starts[c] to starts[c + 1]."""
    for first in range(len(votes)):
        for second in range(first + 1, len(votes)):
            ours = starts[first + 1] - starts[first]
            size = ours + starts[second + 1] - starts[second]
            if ours == 0 or ours == size:
                continue
            pair, weights = np.empty((size, size), float32), np.empty(size, float32)
            for at in range(size):
                row = gram[starts[first] + at if at < ours else starts[second] + at - ours]
                for other in range(uint64(ours)):
                    pair[at, other] = row[uint64(starts[first]) + other]
                for other in range(uint64(size - ours)):
                    pair[at, uint64(ours) + other] = row[uint64(starts[second]) + other]
            offset = _solve(pair, ours, weights)
            margin = np.empty(votes.shape[1], float32)
            for test in range(len(margin)):
                margin[test] = offset
            for at in range(size):
                row = to_test[starts[first] + at if at < ours else starts[second] + at - ours]
                for test in range(len(margin)):
                    margin[test] += weights[at] * row[test]
            for test in range(len(margin)):
                votes[first if margin[test] > 0 else second, test] += 1
                margins[first, test] += margin[test]
                margins[second, test] -= margin[test]


@kernel
def _solve(gram: np.ndarray, positives: int, weights: np.ndarray) -> float32:
    """Fill in each row's signed dual weight, and return the offset. Positive rows come first."""
    size = len(weights)
    residual, floor = np.empty(size, float32), np.empty(size, float32)
    diagonal, merit = np.empty(size, float32), np.empty(size, float32)
    for at in range(size):
        # A weight lies between its floor and one above.
        residual[at], floor[at] = (1, 0) if at < positives else (-1, -1)
        weights[at], diagonal[at] = 0, gram[at, at]

    highest = lowest = float32(0)
    for _ in range(MOST_STEPS_PER_ROW * size):
        for at in range(size):
            value = residual[at]
            merit[at] = value if weights[at] < floor[at] + float32(1) else -FAR
        up, highest = _largest(merit)
        for at in range(size):
            value = residual[at]
            merit[at] = -value if weights[at] > floor[at] else -FAR
        lowest = -_largest(merit)[1]
        if highest - lowest < TOLERANCE:
            break
        own = diagonal[up]
        for at in range(size):
            gap = max(highest + merit[at], float32(0))
            merit[at] = (
                gap * gap / max(own + diagonal[at] - float32(2) * gram[up, at], float32(1e-6))
            )
        down = _largest(merit)[0]

        curvature = max(own + diagonal[down] - float32(2) * gram[up, down], float32(1e-6))
        room_up, room_down = floor[up] + float32(1) - weights[up], weights[down] - floor[down]
        step = min((highest - residual[down]) / curvature, min(room_up, room_down))
        weights[up] = floor[up] + float32(1) if step == room_up else weights[up] + step
        weights[down] = floor[down] if step == room_down else weights[down] - step
        for at in range(size):
            residual[at] -= step * (gram[up, at] - gram[down, at])
    return float32((highest + lowest) / 2)


@kernel
def _largest(values: np.ndarray) -> tuple[np.int64, float32]:
    """Where the largest value is, and what. Floats are compared by their bits, which vectorises."""
    best = np.int64(-(2**63))
    for at in range(len(values)):
        bits = np.int64(float32(values[at]).view(np.int32))
        best = max(best, ((bits ^ ((bits >> 31) & 0x7FFFFFFF)) << 32) | at)
    place = best & 0x7FFFFFFF
    return place, values[place]
