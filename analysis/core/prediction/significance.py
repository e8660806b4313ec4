"""Whether a question's answers depend on the items at all: a permutation test.

Cross-validated losses share their training rows, so a t test on them is not valid. This test asks
instead how often shuffled answers give the live model's priors as much evidence as the real ones.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import count

import numpy as np

from analysis.core.evaluation import answer_shares
from analysis.core.prediction import contrasts
from analysis.core.prediction.regression import SINGLE_VARIANCE, Spectrum, log_priors
from analysis.core.prediction.targets import Target

# Shuffling stops once this many shuffles match the real answers (Besag and Clifford, 1991).
ENOUGH_MATCHES = 20
FEWEST_SHUFFLES = 2000
SHUFFLES_PER_QUESTION = 40
# Sums over groups this large are as good as normal, and are drawn as such at no cost per person.
NORMAL_FROM_PEOPLE = 1000
NORMAL_FROM_GROUP = 30
DRAWS_AT_ONCE = 192
CELLS_AT_ONCE = 200_000
MOST_UNORDERED_CONTRASTS = 4
TYPICAL_STRENGTH = np.array([0.04])
SINGLE_SHARE = 0.3


def shuffles_for(questions: int) -> int:
    """Enough that the smallest possible p-value survives the correction."""
    return max(FEWEST_SHUFFLES, SHUFFLES_PER_QUESTION * questions)


def p_value(values: np.ndarray, target: Target, *, seed: int, shuffles: int) -> float:
    """`values` is (people, features), from `Features.of`."""
    labels = target.labels[target.answered]
    values = values[target.answered]
    values -= values.mean(axis=0, dtype=np.float64).astype(np.float32)
    spectrum = Spectrum.of(values.T @ values, len(values))
    scores, beliefs = _contrasts(labels, len(target.groups), target.ordered)
    outcomes = scores[:, labels]
    # People divided by kurtosis is about the size of the smaller side of a contrast.
    large = len(labels) / np.square(outcomes**2).mean(axis=1) >= NORMAL_FROM_GROUP
    if len(labels) >= NORMAL_FROM_PEOPLE and large.any():
        outcomes, beliefs = outcomes[large], beliefs[large]
        draws = _normal_sums(spectrum, outcomes, seed)
    else:
        draws = _shuffled_sums(values, outcomes, len(target.labels), seed)

    evidence = _evidence(spectrum, beliefs)
    observed = evidence((outcomes @ values)[:, None])[0]
    # A shuffle that ties with the real answers must count as a match despite rounding.
    observed -= 1e-4 * (1 + abs(observed))
    matches = np.zeros(0, dtype=bool)
    while len(matches) < shuffles:
        matches = np.append(matches, evidence(next(draws)) >= observed)[:shuffles]
        if matches.sum() >= ENOUGH_MATCHES:
            return float(ENOUGH_MATCHES / (np.flatnonzero(matches)[ENOUGH_MATCHES - 1] + 1))
    return float((matches.sum() + 1) / (shuffles + 1))


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjust so that the chance of any false finding stays at the chosen level (Holm, 1979).

    >>> holm([0.01, 0.5, 0.02])
    [0.03, 0.5, 0.04]
    """
    order = np.argsort(p_values, kind="stable")
    stepped = np.array(p_values)[order] * np.arange(len(order), 0, -1)
    return np.minimum(np.maximum.accumulate(stepped), 1)[np.argsort(order)].tolist()


def _contrasts(labels: np.ndarray, classes: int, ordered: bool) -> tuple[np.ndarray, np.ndarray]:
    """Scores for the options, (contrasts, classes), and the prior belief that each has a link."""
    shares = answer_shares(labels, classes)[None]
    counts = np.bincount(labels, minlength=classes)
    free = np.count_nonzero(counts) - 1
    scores = contrasts.by_popularity(shares)[0, : min(free, MOST_UNORDERED_CONTRASTS)]
    beliefs = np.full(len(scores), 0.5)
    if ordered and free > 1:
        scores = np.concatenate([contrasts.along_the_order(shares)[0, :2], scores[:1]])[:free]
        beliefs = np.array([0.8, 0.2, 0.1])[:free]
    scores = scores - (scores @ counts / len(labels))[:, None]
    scores /= np.sqrt(scores**2 @ counts / len(labels))[:, None]
    return scores.astype(np.float32), beliefs


def _evidence(spectrum: Spectrum, beliefs: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """A log Bayes factor for each draw of (contrasts, draws, features) cross-products."""
    left = spectrum.unexplained
    shrinkage = (spectrum.variances * left / 2).T
    costs = log_priors(TYPICAL_STRENGTH)[0] + 0.5 * np.log(left).sum(axis=1)
    precision = spectrum.people + 1 / SINGLE_VARIANCE
    single_cost = np.log(SINGLE_SHARE / len(spectrum.values) / np.sqrt(precision * SINGLE_VARIANCE))

    def evidence(sums: np.ndarray) -> np.ndarray:
        spread = (sums @ spectrum.vectors) ** 2 @ shrinkage + costs
        best = spread.max(axis=2)
        spread = best + np.log(np.exp(np.maximum(spread - best[:, :, None], -40)).sum(axis=2))
        single = (sums**2).max(axis=2) / (2 * precision) + single_cost
        linked = np.logaddexp(spread, single) + np.log(beliefs)[:, None]
        return np.logaddexp(linked, np.log1p(-beliefs)[:, None]).sum(axis=0)

    return evidence


def _shuffled_sums(
    values: np.ndarray, outcomes: np.ndarray, everyone: int, seed: int
) -> Iterator[np.ndarray]:
    for block in count():
        # Strike out some numbers of a random order, and the rest are still in random order.
        orders = _random_orders(everyone, seed, block)
        orders = orders[orders < len(values)].reshape(-1, len(values))
        yield outcomes.take(orders, axis=1) @ values


@lru_cache(maxsize=32)
def _random_orders(people: int, seed: int, block: int) -> np.ndarray:
    """Shuffling is most of the cost, so a study's questions share their shuffles."""
    rows = min(max(CELLS_AT_ONCE // people, 1), DRAWS_AT_ONCE)
    in_order = np.broadcast_to(np.arange(people), (rows, people))
    return np.random.default_rng([seed, 5, block]).permuted(in_order, axis=1)


def _normal_sums(spectrum: Spectrum, outcomes: np.ndarray, seed: int) -> Iterator[np.ndarray]:
    variances, axes = np.linalg.eigh(outcomes @ outcomes.T / (spectrum.people - 1))
    between_contrasts = axes * np.sqrt(np.maximum(variances, 0))
    between_features = (spectrum.vectors * np.sqrt(spectrum.values)).T
    rng, shape = np.random.default_rng([seed, 6]), (len(axes), DRAWS_AT_ONCE, len(spectrum.values))
    while True:
        noise = rng.standard_normal(shape, dtype=np.float32)
        yield np.tensordot(between_contrasts, noise, axes=1) @ between_features
