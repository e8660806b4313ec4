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
# With this many people, X'y under shuffling is close to normal. It is then drawn from that normal
# distribution, at a cost that does not grow with the number of people.
NORMAL_FROM_PEOPLE = 1000
NORMAL_FROM_GROUP = 30
DRAWS_AT_ONCE = 192
CELLS_AT_ONCE = 200_000
MOST_UNORDERED_CONTRASTS = 4
TYPICAL_STRENGTH = np.array([0.04])
SINGLE_SHARE = 0.3


def shuffles_for(questions: int) -> int:
    """Enough shuffles that the smallest possible p-value is significant after Holm's correction."""
    return max(FEWEST_SHUFFLES, SHUFFLES_PER_QUESTION * questions)


def p_value(values: np.ndarray, target: Target, *, seed: int, shuffles: int) -> float:
    """A sequential Monte Carlo p-value (Besag and Clifford, 1991).

    A shuffle matches if its statistic is at least that of the real answers. If match number
    h = ENOUGH_MATCHES comes at shuffle l, then p = h / l. Otherwise
    p = (matches + 1) / (shuffles + 1). `values` is (people, features), from `Features.of`.
    """
    labels = target.labels[target.answered]
    values = values[target.answered]
    values -= values.mean(axis=0, dtype=np.float64).astype(np.float32)
    spectrum = Spectrum.of(values.T @ values, len(values))
    scores, priors = _contrasts(labels, len(target.groups), target.ordered)
    outcomes = scores[:, labels]
    # People divided by kurtosis is about the size of the smaller side of a contrast.
    large = len(labels) / np.square(outcomes**2).mean(axis=1) >= NORMAL_FROM_GROUP
    if len(labels) >= NORMAL_FROM_PEOPLE and large.any():
        outcomes, priors = outcomes[large], priors[large]
        draws = _normal_sums(spectrum, outcomes, seed)
    else:
        draws = _shuffled_sums(values, outcomes, len(target.labels), seed)

    statistic = _test_statistic(spectrum, priors)
    observed = statistic((outcomes @ values)[:, None])[0]
    # A shuffle that ties with the real answers must count as a match despite rounding.
    observed -= 1e-4 * (1 + abs(observed))
    matches = np.zeros(0, dtype=bool)
    while len(matches) < shuffles:
        matches = np.append(matches, statistic(next(draws)) >= observed)[:shuffles]
        if matches.sum() >= ENOUGH_MATCHES:
            return float(ENOUGH_MATCHES / (np.flatnonzero(matches)[ENOUGH_MATCHES - 1] + 1))
    return float((matches.sum() + 1) / (shuffles + 1))


def holm(p_values: Sequence[float]) -> list[float]:
    """Adjust so that the chance of any false finding stays at the chosen level (Holm, 1979).

    With m p-values in rising order, the i-th becomes min(1, max over j <= i of (m - j + 1) p_j).

    >>> holm([0.01, 0.5, 0.02])
    [0.03, 0.5, 0.04]
    """
    order = np.argsort(p_values, kind="stable")
    stepped = np.array(p_values)[order] * np.arange(len(order), 0, -1)
    return np.minimum(np.maximum.accumulate(stepped), 1)[np.argsort(order)].tolist()


def _contrasts(labels: np.ndarray, classes: int, ordered: bool) -> tuple[np.ndarray, np.ndarray]:
    """Scores, (contrasts, classes), and each contrast's prior probability of an association."""
    shares = answer_shares(labels, classes)[None]
    counts = np.bincount(labels, minlength=classes)
    free = np.count_nonzero(counts) - 1
    scores = contrasts.unordered_contrasts(shares)[0, : min(free, MOST_UNORDERED_CONTRASTS)]
    priors = np.full(len(scores), 0.5)
    if ordered and free > 1:
        scores = np.concatenate([contrasts.ordered_contrasts(shares)[0, :2], scores[:1]])[:free]
        priors = np.array([0.8, 0.2, 0.1])[:free]
    scores = scores - (scores @ counts / len(labels))[:, None]
    scores /= np.sqrt(scores**2 @ counts / len(labels))[:, None]
    return scores.astype(np.float32), priors


def _test_statistic(spectrum: Spectrum, priors: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    """The test statistic, as a function of X'y, (contrasts, draws, features).

    It is sum_c log(1 - prior_c + prior_c BF_c) over the contrasts c. BF_c is a cheaper form of the
    Bayes factor in `regression.regress`, whose symbols are used here. The noise variance is fixed
    at 1, so a dense prior has log BF = sum(log u + d u z^2) / 2, and only the strongest column is
    singled out. A permutation test is valid whatever its statistic.
    """
    u = spectrum.unexplained
    shrinkage = (spectrum.variances * u / 2).T
    dense_offsets = log_priors(TYPICAL_STRENGTH)[0] + 0.5 * np.log(u).sum(axis=1)
    precision = spectrum.people + 1 / SINGLE_VARIANCE
    single_offset = np.log(
        SINGLE_SHARE / len(spectrum.eigenvalues) / np.sqrt(precision * SINGLE_VARIANCE)
    )

    def statistic(xty: np.ndarray) -> np.ndarray:
        dense = (xty @ spectrum.eigenvectors) ** 2 @ shrinkage + dense_offsets
        best = dense.max(axis=2)
        dense = best + np.log(np.exp(np.maximum(dense - best[:, :, None], -40)).sum(axis=2))
        single = (xty**2).max(axis=2) / (2 * precision) + single_offset
        linked = np.logaddexp(dense, single) + np.log(priors)[:, None]
        return np.logaddexp(linked, np.log1p(-priors)[:, None]).sum(axis=0)

    return statistic


def _shuffled_sums(
    values: np.ndarray, outcomes: np.ndarray, everyone: int, seed: int
) -> Iterator[np.ndarray]:
    """Endless batches of X'y with y shuffled, each (contrasts, draws, features)."""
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
    """Like `_shuffled_sums`, but drawn from a normal with the covariance cov(y) kron X'X."""
    variances, axes = np.linalg.eigh(outcomes @ outcomes.T / (spectrum.people - 1))
    between_contrasts = axes * np.sqrt(np.maximum(variances, 0))
    between_features = (spectrum.eigenvectors * np.sqrt(spectrum.eigenvalues)).T
    rng, shape = (
        np.random.default_rng([seed, 6]),
        (len(axes), DRAWS_AT_ONCE, len(spectrum.eigenvalues)),
    )
    while True:
        noise = rng.standard_normal(shape, dtype=np.float32)
        yield np.tensordot(between_contrasts, noise, axes=1) @ between_features
