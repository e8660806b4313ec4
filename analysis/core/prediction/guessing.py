"""People who tick at random or in `patterns`. Doing so on the questions too looks like a link.

It arises because the guessers' mean on an item differs from the others'. On a short scale they
cannot be picked out, but simulated guessers show what their mean is. So each column of the test
has just enough of each person's chance of guessing taken out that its mean is the same in both.
Then no share of such guessers links it to an answer, however rough the chances are. Better
chances only leave more of the traits.
"""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from analysis.core.prediction.honest_answers import coded, counts_of, log_likelihood, summed
from analysis.core.prediction.patterns import followers_shares, honest_at_first, stand_out

# How strongly each kind of guesser prefers the middle: not at all, and about as 1:4:6:4:1.
LIKING_FOR_THE_MIDDLE = np.array([0, 1.7])
FEWEST_SIMULATED = 100
ROUNDS = 2
# A gap between means counts for half when its square is this many times its sampling variance.
FAINT_GAP = 2
# The prior log odds of answering at random fall with each answer, down to this. Few answers cannot
# show which kind of guesser gave them, and wider chances then cover those between the kinds.
PRIOR_PER_ANSWER, LOWEST_PRIOR = -0.05, -2


class Kind(NamedTuple):
    # (items, points): how often this kind of guesser gives each answer.
    shares: np.ndarray
    # The log odds of being one, before a person's answers are seen.
    prior: float
    # Divides the log likelihood ratios. Softer chances also cover guessers between two kinds.
    softening: float
    real_per_simulated: int


AT_RANDOM = partial(Kind, softening=3, real_per_simulated=4)
PATTERNED = partial(Kind, prior=-3, softening=1.5, real_per_simulated=40)


@dataclass(frozen=True)
class Guessing:
    """Its rows are the real people, then the simulated guessers of each kind."""

    # How many rows each of those groups has.
    sizes: list[int]
    items: np.ndarray
    # (rows, kinds): the probability of being that kind of guesser.
    chances: np.ndarray
    covers_patterns: bool

    @classmethod
    def among(cls, items: np.ndarray) -> Self:
        """There are no kinds, and no simulated rows, unless the items are a rating scale."""
        if (scale := coded(items)) is None:
            return cls([len(items)], items, items[:, :0], covers_patterns=False)
        points, real = scale
        at_random = _guessers_shares(real, len(points))
        covers_patterns = stand_out(real, len(points))
        followers = followers_shares(real, at_random[0]) if covers_patterns else []
        usual_answers = np.median((real < len(points)).sum(axis=1))
        prior = max(PRIOR_PER_ANSWER * float(usual_answers), LOWEST_PRIOR)
        kinds = [*(AT_RANDOM(shares, prior) for shares in at_random), *map(PATTERNED, followers)]
        groups = [real, *(_simulated(real, kind) for kind in kinds)]
        codes = np.vstack(groups)
        answers = np.append(points, np.float32(np.nan))[codes]
        chances = _chances(codes, kinds, len(items))
        return cls(list(map(len, groups)), answers, chances, covers_patterns)

    def evened(self, columns: np.ndarray, chances: np.ndarray) -> np.ndarray:
        """The real people's `columns`, less enough of `chances` to have the guessers' means."""
        if not chances.size:
            return columns
        gaps, real = self._gaps(chances), chances[: self.sizes[0]]
        damping = (FAINT_GAP * real.var(axis=0).sum() / len(real) + 1e-6) * np.eye(len(gaps))
        slopes = np.linalg.lstsq(gaps.T @ gaps + damping, gaps.T @ self._gaps(columns))[0]
        return columns[: len(real)] - real @ slopes.astype(np.float32)

    def _gaps(self, columns: np.ndarray) -> np.ndarray:
        """(kinds, columns): each kind's means, less those of the real people."""
        groups = np.split(columns, np.cumsum(self.sizes[:-1]))
        means = np.array([group.mean(axis=0, dtype=np.float64) for group in groups])
        return means[1:] - means[0]


def _guessers_shares(real: np.ndarray, points: int) -> np.ndarray:
    """(kinds, items, points). Items may have different scales, so each keeps to its own points."""
    used = counts_of(real, np.ones(len(real), np.float32), points) > 0
    used[~used.any(axis=1)] = True
    steps = np.maximum(used.sum(axis=1, keepdims=True) - 1, 1)
    from_the_middle = 2 * (used.cumsum(axis=1) - 1) / steps - 1
    liked = used * np.exp(-LIKING_FOR_THE_MIDDLE[:, None, None] * from_the_middle**2)
    return liked / liked.sum(axis=2, keepdims=True)


def _simulated(real: np.ndarray, kind: Kind) -> np.ndarray:
    """Guessers who give each answer in exactly its shares, and skip what real people skipped."""
    guessers = max(len(real) // kind.real_per_simulated, FEWEST_SIMULATED)
    points = kind.shares.shape[1]
    # The seeds are fixed, so that the same answers always get the same verdicts.
    skipped = real[np.resize(np.random.default_rng(1).permutation(len(real)), guessers)] == points
    order = np.random.default_rng(0).permuted(np.indices(skipped.shape)[0], axis=0)
    ranks = np.where(skipped, guessers, order).argsort(axis=0).argsort(axis=0)
    quantiles = (ranks + 0.5) / (~skipped).sum(axis=0).clip(1)
    codes = sum(quantiles > below for below in kind.shares.cumsum(axis=1).T[:-1])
    return np.where(skipped, points, codes).astype(real.dtype)


def _chances(codes: np.ndarray, kinds: list[Kind], people: int) -> np.ndarray:
    """From a mixture of honest people and each kind of guesser, fitted to the real people.

    The model of honest answers is rough. If it fits no better than guessing for the median person,
    the log likelihood ratio is counted from theirs.
    """
    shares, priors, softening, _ = map(np.array, zip(*kinds, strict=True))
    points = shares.shape[2]
    logs = np.log(shares.clip(1e-9))
    as_guessers = summed(logs, codes)
    honest = np.zeros(len(codes), dtype=np.float32)
    honest[:people] = honest_at_first(codes[:people], shares[len(LIKING_FOR_THE_MIDDLE) :] > 0.5)
    for _ in range(ROUNDS):
        ratios = as_guessers - log_likelihood(codes, honest, points)[:, None]
        log_odds = (ratios - np.median(ratios[:people], axis=0).clip(0)) / softening + priors
        total = np.logaddexp.reduce(log_odds, axis=1, initial=0, keepdims=True)
        chances = np.exp((log_odds - total).clip(-30)).astype(np.float32)
        honest[:people] = (1 - chances[:people].sum(axis=1)).clip(0)
    return chances
