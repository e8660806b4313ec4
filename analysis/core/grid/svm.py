"""One-against-one support vector machines with C = 1 (Cortes and Vapnik, 1995).

Each pair of classes has the decision function f(x) = sum_t beta_t K(x_t, x) + b, where
beta_t = y_t alpha_t is row t's dual variable with the sign of its label. All pairs share one
kernel matrix. (The decorator `kernel` is unrelated: it compiles a function with Numba.)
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

KernelFunction = Callable[[np.ndarray, np.ndarray, float], np.ndarray]


def linear(rows: np.ndarray, others: np.ndarray, gamma: float) -> np.ndarray:
    """K(x, z) = x'z."""
    return rows @ others.T


def quadratic(rows: np.ndarray, others: np.ndarray, gamma: float) -> np.ndarray:
    """K(x, z) = (gamma x'z)^2."""
    products = (gamma * rows) @ others.T
    return np.square(products, out=products)


def radial(rows: np.ndarray, others: np.ndarray, gamma: float) -> np.ndarray:
    """K(x, z) = exp(-gamma |x - z|^2)."""
    exponents = (2 * gamma * rows) @ others.T
    exponents -= gamma * np.square(rows).sum(axis=1, keepdims=True)
    exponents -= gamma * np.square(others).sum(axis=1)
    return np.exp(exponents, out=exponents)


def svm(
    fold: Fold, kernel_function: KernelFunction, seed: int, part_rows: int | None = None
) -> np.ndarray:
    """Predict the test rows, with gamma = 1 / (items * variance) as in scikit-learn.

    With `part_rows`, the training rows are split into parts of at most that size, and the machines
    of all parts vote.
    """
    gamma = 1 / (fold.train.shape[1] * float(fold.train.var()) or 1)
    parts = math.ceil(len(fold.train) / part_rows) if part_rows else 1
    part_of_row = assign_folds(fold.labels, seed=seed, folds=parts)
    votes, margins = np.zeros((2, len(fold.classes), len(fold.test)))
    for part in range(parts):
        rows = np.flatnonzero(part_of_row == part)
        rows = rows[np.argsort(fold.labels[rows], kind="stable")]
        starts = np.searchsorted(fold.labels[rows], np.arange(len(fold.classes) + 1))
        train = fold.train[rows]
        gram, to_test = (
            kernel_function(train, train, gamma),
            kernel_function(train, fold.test, gamma),
        )
        _vote_in_pairs(gram, to_test, starts, votes, margins)
    if parts > 1:
        # Margins break ties between the parts. The term is under a third, so it overturns no vote.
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
    """Add each pair's votes and margins. Class c has the rows starts[c] to starts[c + 1]."""
    for first in range(len(votes)):
        for second in range(first + 1, len(votes)):
            positives = starts[first + 1] - starts[first]
            size = positives + starts[second + 1] - starts[second]
            if positives == 0 or positives == size:
                continue
            pair, beta = np.empty((size, size), float32), np.empty(size, float32)
            for at in range(size):
                row = gram[
                    starts[first] + at if at < positives else starts[second] + at - positives
                ]
                for other in range(uint64(positives)):
                    pair[at, other] = row[uint64(starts[first]) + other]
                for other in range(uint64(size - positives)):
                    pair[at, uint64(positives) + other] = row[uint64(starts[second]) + other]
            b = _solve(pair, positives, beta)
            margin = np.empty(votes.shape[1], float32)
            for test in range(len(margin)):
                margin[test] = b
            for at in range(size):
                row = to_test[
                    starts[first] + at if at < positives else starts[second] + at - positives
                ]
                for test in range(len(margin)):
                    margin[test] += beta[at] * row[test]
            for test in range(len(margin)):
                votes[first if margin[test] > 0 else second, test] += 1
                margins[first, test] += margin[test]
                margins[second, test] -= margin[test]


@kernel
def _solve(K: np.ndarray, positives: int, beta: np.ndarray) -> float32:
    """Fill in `beta` and return b. The first `positives` rows have y = 1, and the rest y = -1.

    The dual problem is to maximise y'beta - beta'K beta / 2, where sum(beta) = 0 and
    0 <= y_t beta_t <= 1. Its gradient is y - K beta. The solver is sequential minimal optimisation
    with second-order working set selection (Fan, Chen and Lin, 2005):

    1. Row i has the largest gradient, m, of the rows whose beta can rise. M is the smallest
       gradient of those whose beta can fall. The solver stops when m - M < TOLERANCE.
    2. Of the rows t that can fall, j maximises b_it^2 / a_it, where b_it = m - gradient_t > 0
       and a_it = K_ii + K_tt - 2 K_it.
    3. beta_i rises and beta_j falls by b_ij / a_ij, or as far as their bounds allow.
    """
    size = len(beta)
    gradient, lower = np.empty(size, float32), np.empty(size, float32)
    diagonal, merit = np.empty(size, float32), np.empty(size, float32)
    for t in range(size):
        # Each beta lies between `lower` and `lower + 1`.
        gradient[t], lower[t] = (1, 0) if t < positives else (-1, -1)
        beta[t], diagonal[t] = 0, K[t, t]

    m = M = float32(0)
    for _ in range(MOST_STEPS_PER_ROW * size):
        for t in range(size):
            value = gradient[t]
            merit[t] = value if beta[t] < lower[t] + float32(1) else -FAR
        i, m = _largest(merit)
        for t in range(size):
            value = gradient[t]
            merit[t] = -value if beta[t] > lower[t] else -FAR
        M = -_largest(merit)[1]
        if m - M < TOLERANCE:
            break
        K_ii = diagonal[i]
        for t in range(size):
            b_it = max(m + merit[t], float32(0))
            merit[t] = b_it * b_it / max(K_ii + diagonal[t] - float32(2) * K[i, t], float32(1e-6))
        j = _largest(merit)[0]

        a_ij = max(K_ii + diagonal[j] - float32(2) * K[i, j], float32(1e-6))
        room_i, room_j = lower[i] + float32(1) - beta[i], beta[j] - lower[j]
        step = min((m - gradient[j]) / a_ij, min(room_i, room_j))
        beta[i] = lower[i] + float32(1) if step == room_i else beta[i] + step
        beta[j] = lower[j] if step == room_j else beta[j] - step
        for t in range(size):
            gradient[t] -= step * (K[i, t] - K[j, t])
    return float32((m + M) / 2)


@kernel
def _largest(values: np.ndarray) -> tuple[np.int64, float32]:
    """The index and value of the maximum. Floats are compared by their bits, which vectorises."""
    best = np.int64(-(2**63))
    for at in range(len(values)):
        bits = np.int64(float32(values[at]).view(np.int32))
        best = max(best, ((bits ^ ((bits >> 31) & 0x7FFFFFFF)) << 32) | at)
    place = best & 0x7FFFFFFF
    return place, values[place]
