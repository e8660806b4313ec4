"""The straight lines, zigzags and other cycles that a study's people follow, slips and all.

Honest people give some of the same answers, as on items that are keyed in turn. So nobody is
picked out here. Each pattern's followers become a kind of guesser: see `guessing`.
`codes` is as in `honest_answers`.
"""

from collections import Counter
from functools import lru_cache
from itertools import combinations, product

import numpy as np

from analysis.core.prediction.habits import widely_answered
from analysis.core.prediction.honest_answers import counts_of, log_likelihood, summed

# The usual item needs so many points, or the usual person's answers so many bits (one for each
# yes-or-no item). Otherwise most honest answers are close to a pattern.
FEWEST_POINTS, FEWEST_BITS = 4, 30
# In standard deviations of how closely other people happen to keep to a pattern.
FAR_OUT = 4
LONGEST_PERIOD = 12
# Every cycle up to this length is tried. A longer one is read from people who repeat it.
SHORT_PERIOD = 3
# The share of a follower's answers that are random: in the search, and in the two kinds.
USUAL_SLIPS = 0.2
SLIPS = (0.005, 0.25)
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


def followers_shares(codes: np.ndarray, at_random: np.ndarray) -> list[np.ndarray]:
    """How often each kind of follower gives each answer. Like `at_random`, (items, points)."""
    (count, points), used = at_random.shape, at_random > 0
    least = FEWEST_PER_ROOT / np.sqrt(len(codes))
    codes = codes[:: len(codes) // MOST_SEARCHED + 1]
    patterns = _usual_patterns(count, points)
    read = (each for each in _shared_cycles(codes, points) if (each != patterns).any(axis=1).all())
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
    keeping = (answered * np.log2(ticked.shape[2]) >= FEWEST_BITS) & (kept_to > 1 - max(SLIPS))
    if len(others := kept_to[~keeping.any(axis=1)]):
        keeping &= kept_to > others.mean(axis=0) + FAR_OUT * others.std(axis=0)
    return np.float32(1) * ~keeping.any(axis=1)


@lru_cache(maxsize=8)
def _usual_patterns(count: int, points: int) -> np.ndarray:
    """(patterns, items): every short cycle, and steps up, down or both ways, from any start."""
    lengths = range(2, SHORT_PERIOD + 1)
    cycles = [np.array(each) for n in lengths for each in product(range(points), repeat=n)]
    for low, high in combinations(range(points), 2):
        up = np.arange(low, high + 1)
        for steps in (up, up[::-1], np.append(up, up[-2:0:-1])):
            cycles += [np.roll(steps, start) for start in range(len(steps))]
    places = np.arange(count)
    return np.unique(np.array([each[places % len(each)] for each in cycles], np.int8), axis=0)


def _shared_cycles(codes: np.ndarray, points: int) -> list[np.ndarray]:
    """The longer patterns that fit several people best: their usual answer at each step."""
    count, answered = codes.shape[1], (codes < points).sum(axis=1)
    given = np.array([codes == point for point in range(points)], dtype=np.float32)
    found: Counter[bytes] = Counter()
    for period in range(SHORT_PERIOD + 1, min(count, LONGEST_PERIOD) + 1):
        steps = np.arange(count) % period
        votes = given @ np.eye(period, dtype=np.float32)[steps]
        keeping = votes.max(axis=0).sum(axis=1) > (1 - max(SLIPS)) * answered
        found.update(map(np.ndarray.tobytes, votes[:, keeping].argmax(0)[:, steps].astype(np.int8)))
    return [np.frombuffer(each, np.int8) for each, n in found.most_common(MOST_PATTERNS) if n > 1]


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
