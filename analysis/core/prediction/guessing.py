"""People who tick at random. They do so on the questions too, which looks like a link.

It arises because the guessers' mean on an item differs from the others'. On a short scale they
cannot be picked out, but simulated guessers show what their mean is. So each column of the test
has just enough of each person's chance of guessing taken out that its mean is the same in both.
Then no share of such guessers links it to an answer, however rough the chances are. Better
chances only leave more of the traits.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

# How strongly each kind of guesser prefers the middle: not at all, and about as 1:4:6:4:1.
LIKING_FOR_THE_MIDDLE = np.array([0, 1.7])
# The log odds of being each kind, before a person's answers are seen.
PRIOR = -2
# Divides the log likelihood ratios. Softer chances also cover guessers between the two kinds.
SOFTENING = 3
FEWEST_SIMULATED = 100
MOST_SCALE_POINTS = 12
ROUNDS = 2
# A gap between means counts for half when its square is this many times its sampling variance.
FAINT_GAP = 10


@dataclass(frozen=True)
class Guessing:
    """Its rows are the real people, then equally many simulated guessers of each kind."""

    people: int
    items: np.ndarray
    # (rows, kinds): the probability of being that kind of guesser.
    chances: np.ndarray

    @classmethod
    def among(cls, items: np.ndarray) -> Self:
        """There are no kinds, and no simulated rows, unless the items are a rating scale."""
        points = np.unique(items[~np.isnan(items)])
        if not 1 < len(points) <= MOST_SCALE_POINTS:
            return cls(len(items), items, items[:, :0])
        # Each answer as its place among the points. NaN sorts last, so a missing one follows them.
        real = np.searchsorted(points, items)
        shares = _guessers_shares(real, len(points))
        codes = np.vstack([real, *(_simulated(real, each) for each in shares)])
        answers = np.append(points, np.float32(np.nan))[codes]
        return cls(len(items), answers, _chances(codes, shares, len(items)))

    def evened(self, columns: np.ndarray, chances: np.ndarray) -> np.ndarray:
        """The real people's `columns`, less enough of `chances` to have the guessers' means."""
        if not chances.size:
            return columns
        gaps, real = self._gaps(chances), chances[: self.people]
        damping = (FAINT_GAP * real.var(axis=0).sum() / self.people + 1e-6) * np.eye(len(gaps))
        slopes = np.linalg.solve(gaps.T @ gaps + damping, gaps.T @ self._gaps(columns))
        return columns[: self.people] - real @ slopes.astype(np.float32)

    def _gaps(self, columns: np.ndarray) -> np.ndarray:
        """(kinds, columns): each kind's means, less those of the real people."""
        real, simulated = np.split(columns, [self.people])
        by_kind = simulated.reshape(self.chances.shape[1], -1, columns.shape[1])
        return by_kind.mean(axis=1, dtype=np.float64) - real.mean(axis=0, dtype=np.float64)


def _counts(codes: np.ndarray, weights: np.ndarray, points: int) -> np.ndarray:
    """(items, points): the weight of those who gave each answer."""
    return np.column_stack([weights @ (codes == point) for point in range(points)])


def _guessers_shares(real: np.ndarray, points: int) -> np.ndarray:
    """(kinds, items, points). Items may have different scales, so each keeps to its own points."""
    used = _counts(real, np.ones(len(real), np.float32), points) > 0
    used[~used.any(axis=1)] = True
    steps = np.maximum(used.sum(axis=1, keepdims=True) - 1, 1)
    from_the_middle = 2 * (used.cumsum(axis=1) - 1) / steps - 1
    liked = used * np.exp(-LIKING_FOR_THE_MIDDLE[:, None, None] * from_the_middle**2)
    return liked / liked.sum(axis=2, keepdims=True)


def _simulated(real: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Guessers who give each answer in exactly these shares, and skip what real people skipped."""
    guessers, points = max(len(real) // 4, FEWEST_SIMULATED), shares.shape[1]
    quantiles = (np.arange(guessers) + 0.5) / guessers
    codes = np.transpose([np.searchsorted(each, quantiles) for each in shares.cumsum(axis=1)])
    # The seed is fixed, so that the same answers always get the same verdicts.
    codes = np.random.default_rng(0).permuted(codes, axis=0)
    return np.where(real[(quantiles * len(real)).astype(int)] == points, points, codes)


def _chances(codes: np.ndarray, shares: np.ndarray, people: int) -> np.ndarray:
    """From a mixture of honest people and each kind of guesser, fitted to the real people.

    The model of honest answers is rough. If it fits no better than guessing for the median person,
    the log likelihood ratio is counted from theirs.
    """
    points, is_real = shares.shape[2], np.arange(len(codes)) < people
    logs = np.log(shares.clip(1e-9))
    as_guessers = np.column_stack([_looked_up(each, codes).sum(axis=1) for each in logs])
    chances = np.zeros(as_guessers.shape, dtype=np.float32)
    for _ in range(ROUNDS):
        honest = is_real * (1 - chances.sum(axis=1)).clip(0)
        ratios = as_guessers - _log_likelihood(codes, honest, points)[:, None]
        log_odds = (ratios - np.median(ratios[:people], axis=0).clip(0)) / SOFTENING + PRIOR
        total = np.logaddexp.reduce(log_odds, axis=1, initial=0, keepdims=True)
        chances = np.exp((log_odds - total).clip(-30)).astype(np.float32)
    return chances


def _looked_up(table: np.ndarray, codes: np.ndarray, missing: float = 0) -> np.ndarray:
    """Each answer's entry in `table`, which is (items, points)."""
    padded = np.column_stack([table, np.full(len(table), missing)]).astype(np.float32)
    return padded.take(codes + padded.shape[1] * np.arange(len(table)))


def _log_likelihood(codes: np.ndarray, honest: np.ndarray, points: int) -> np.ndarray:
    """Of honest answers: how common each is, and how well they fit the items' correlations C.

    For standardised answers z, the second part is -(log det C + z' C^-1 z - z'z) / 2, with C shrunk
    towards no correlation. So that real and simulated people are judged alike, each person is left
    out of the counts, and out of C by the Sherman-Morrison formula.
    """
    count, known, places = codes.shape[1], codes < points, np.arange(points)
    counts = _counts(codes, honest, points) + 0.5
    totals, own = counts.sum(axis=1, keepdims=True), honest[:, None]
    shares = (_looked_up(counts, codes, 2) - own) / (totals.T - own).clip(0.5)
    centred = places - (counts / totals) @ places[:, None]
    z = _looked_up(centred / np.sqrt(np.vecdot(counts / totals, centred**2))[:, None], codes)
    weights = honest / (honest.sum() + count)
    between = (z.T * weights) @ z + np.eye(count) * count / (honest.sum() + count)
    distance = np.vecdot(z @ np.linalg.inv(between).astype(np.float32), z)
    distance /= np.maximum(1 - weights * distance, 0.05)
    misfit = np.linalg.slogdet(between)[1] * known.mean(axis=1) + distance - np.vecdot(z, z)
    return np.vecdot(np.log(shares), known) - misfit / 2
