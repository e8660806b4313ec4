"""The straight lines, zigzags and other cycles that a study's people follow, slips and all.

Honest people give some of the same answers, as on items that are keyed in turn. So nobody is
picked out here. Each pattern's followers become a kind of guesser: see `guessing`.
`codes` is as in `honest_answers`.
"""

from functools import lru_cache

import numpy as np

from analysis.core.prediction.cycles import MOST_SLIPS, Cycle, shared_cycles, usual_cycles
from analysis.core.prediction.habits import widely_answered
from analysis.core.prediction.honest_answers import counts_of, log_likelihood, summed

# The usual item needs so many points, or the usual person's answers so many bits (one for each
# yes-or-no item). Otherwise most honest answers are close to a pattern.
FEWEST_POINTS, FEWEST_BITS = 4, 30
# In standard deviations of how closely other people happen to keep to a pattern.
FAR_OUT = 4
# The share of a follower's answers that are random: in the search, and in the two kinds.
USUAL_SLIPS = 0.2
SLIPS = (0.005, MOST_SLIPS)
LEAST_KEPT_TO = 0.6
# The share of people with each pattern before the answers are seen, times the points squared.
PRIOR = 0.025
ROUNDS = 2
# Fewer followers than this, times the square root of the number of people, make no link.
FEWEST_PER_ROOT = 0.08
MOST_PATTERNS = 16
MOST_SEARCHED = 5000


def stand_out(codes: np.ndarray, points: int) -> bool:
    """Whether patterns can be told from honest answers on these items."""
    options = (counts_of(codes, np.ones(len(codes), np.float32), points) > 0).sum(axis=1)
    if np.median(options[widely_answered(codes < points)]) >= FEWEST_POINTS:
        return True
    return bool(np.median((codes < points) @ np.log2(options.clip(1))) >= FEWEST_BITS)


def to_search(codes: np.ndarray) -> tuple[np.ndarray, float]:
    """The rows to look for patterns in, and the share of followers that can make a link."""
    return codes[:: len(codes) // MOST_SEARCHED + 1], FEWEST_PER_ROOT / np.sqrt(len(codes))


def followers_shares(codes: np.ndarray, at_random: np.ndarray) -> list[np.ndarray]:
    """How often each kind of follower gives each answer. Like `at_random`, (items, points)."""
    (count, points), used = at_random.shape, at_random > 0
    codes, least = to_search(codes)
    patterns = _usual_patterns(count, points)
    shared = (_repeated(each, count) for each in shared_cycles(codes, points))
    read = (each for each in shared if (each != patterns).any(axis=1).all())
    patterns = np.vstack([patterns, *read]).clip(used.argmax(1), used.cumsum(1).argmax(1))
    ticked = patterns[:, :, None] == np.arange(points)
    shares = _shares_of_people(codes, ticked, least)
    commonest = np.argsort(-shares, kind="stable")[:MOST_PATTERNS]
    followed = ticked[commonest[shares[commonest] > least]]
    return [(1 - slips) * each + slips * at_random for each in followed for slips in SLIPS]


def honest_at_first(codes: np.ndarray, ticked: np.ndarray) -> np.ndarray:
    """Where a mixture starts: 0 for those who plainly keep to one of `ticked`, and otherwise 1.

    Were they counted as honest, their pattern would pass for a trait, and keep them honest.
    A pattern that follows the keys is a trait: people spread widely on it, so nobody is far out.
    """
    answered = (codes < ticked.shape[2]).sum(axis=1, keepdims=True)
    kept_to = summed(ticked, codes) / answered.clip(1)
    keeping = (answered * np.log2(ticked.shape[2]) >= FEWEST_BITS) & (kept_to > 1 - MOST_SLIPS)
    if len(others := kept_to[~keeping.any(axis=1)]):
        keeping &= kept_to > others.mean(axis=0) + FAR_OUT * others.std(axis=0)
    return np.float32(1) * ~keeping.any(axis=1)


@lru_cache(maxsize=8)
def _usual_patterns(count: int, points: int) -> np.ndarray:
    """(patterns, items)."""
    return np.unique([_repeated(each, count) for each in usual_cycles(points)], axis=0)


def _repeated(cycle: Cycle, count: int) -> np.ndarray:
    return np.resize(np.array(cycle, np.int8), count)


def _shares_of_people(codes: np.ndarray, ticked: np.ndarray, least: float) -> np.ndarray:
    """Who follow each pattern, in a mixture with honest people that is fitted by EM.

    Later rounds take in more honest people, so they run only if some share is above `least`.
    """
    points = ticked.shape[2]
    kept_to, answered = summed(ticked, codes), (codes < points).sum(axis=1, keepdims=True)
    near = (kept_to >= (LEAST_KEPT_TO * answered).clip(1)).any(axis=1)
    if not near.any():
        return np.zeros(len(ticked))
    slip, slipped = USUAL_SLIPS / points, answered[near] - kept_to[near]
    as_followers = kept_to[near] * np.log(1 - USUAL_SLIPS + slip) + slipped * np.log(slip)
    shares = np.full(len(ticked), PRIOR / points**2)
    honest = honest_at_first(codes, ticked)
    for _ in range(ROUNDS):
        ratios = as_followers - log_likelihood(codes, honest, points)[near, None]
        log_odds = ratios + np.log(shares + 0.01 / len(codes))
        odds = np.exp(log_odds - (top := log_odds.max(axis=1, keepdims=True).clip(0)))
        chances = odds / (np.exp(-top) + odds.sum(axis=1, keepdims=True))
        honest[near], shares = (1 - chances.sum(axis=1)).clip(0), chances.sum(axis=0) / len(codes)
        if shares.max() <= least:
            break
    return shares
