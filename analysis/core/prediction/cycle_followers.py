"""People who plainly tick one cycle down the screen, wherever it falls among the items.

Branches, shuffled sections and other questions in between all shift a cycle against the columns,
where `patterns` looks for it. So here it is a hidden Markov chain that may lose its place.
"""

from collections.abc import Sequence
from itertools import combinations, groupby

import numpy as np

from analysis.core.prediction.cycles import (
    LONGEST_PERIOD,
    Cycle,
    rotations,
    shared_cycles,
    usual_cycles,
)
from analysis.core.prediction.habits import correlations, pairs_of
from analysis.core.prediction.honest_answers import coded, log_likelihood
from analysis.core.prediction.patterns import to_search

# With fewer, honest answers too often happen to form a cycle.
FEWEST_ANSWERS = 12
MOST_ANSWERS_SEARCHED = 40
# The chances, at each answer, of ticking at random and of going on from anywhere in the cycle.
SLIP, JUMP = 0.15, 0.1
# Log likelihood ratios. A cycle needs several people above PLAIN, and then takes all above LIKELY.
PLAIN, LIKELY = 6, 2
# A cycle comes from the keys if a larger share of people keep to it, or it is this much like them.
MOST_FOLLOWERS, LIKE_THE_KEYS = 1 / 3, 0.45


def cycle_followers(items: np.ndarray) -> np.ndarray:
    found = np.zeros(len(items), dtype=bool)
    judged = np.count_nonzero(~np.isnan(items), axis=1) >= FEWEST_ANSWERS
    if judged.any() and (scale := coded(items[judged])):
        found[judged] = _followers(scale.codes, len(scale.points))
    return found


def _followers(codes: np.ndarray, points: int) -> np.ndarray:
    """Those whose answers fit a cycle better than they fit honest answers, or no order at all."""
    found = np.zeros(len(codes), dtype=bool)
    searched, least = to_search(codes)
    if not (cycles := _common_cycles(searched, points, least)):
        return found
    following = _following(_in_turn(codes, points), cycles, points)
    unordered = _unordered(codes, points)
    others = following.max(axis=0) <= unordered + PLAIN
    if 1 - others.mean() > MOST_FOLLOWERS:
        return found
    honest = log_likelihood(codes, others.astype(np.float32), points)
    answers = np.where(codes < points, codes, np.float32(np.nan))
    between = correlations(answers[others])
    for ratios in following - np.maximum(unordered, honest):
        plain, likely = ratios > PLAIN, ratios > LIKELY
        # Followers stand apart. Honest people thin out, so that few of the likely ones are plain.
        stand_apart = plain.sum() > max(likely.sum() / 2, least * len(codes), 1)
        if stand_apart and not _follow_the_keys(answers[plain], between):
            found |= likely
    return found


def _common_cycles(codes: np.ndarray, points: int, least: float) -> list[Cycle]:
    """A quick search for those that over this share of people seem to keep to."""
    first = _in_turn(codes, points)[:, :MOST_ANSWERS_SEARCHED]
    cycles = _candidates(first, points)
    ratios = _following(first, cycles, points) - _unordered(first, points)
    people = ((ratios > PLAIN) & (ratios == ratios.max(axis=0))).sum(axis=1)
    return [cycles[at] for at in np.flatnonzero(people > max(least * len(codes), 1))]


def _candidates(in_turn: np.ndarray, points: int) -> list[Cycle]:
    """One rotation of each, the shortest first. A shared cycle must fit twice into the answers."""
    longest = np.median((in_turn < points).sum(axis=1)) / 2
    # Few people lose their place within their very first answers.
    shared = shared_cycles(in_turn, points) + shared_cycles(in_turn[:, :LONGEST_PERIOD], points)
    pairs = ((low, low, high, high) for low, high in combinations(range(points), 2))
    known = (*usual_cycles(points), *pairs, *(each for each in shared if len(each) <= longest))
    return sorted(sorted({min(rotations(each)) for each in known if len(each) > 1}), key=len)


def _follow_the_keys(answers: np.ndarray, between: np.ndarray) -> bool:
    """Whether these people answer alike just the items that correlate among the others."""
    ups_and_downs = np.nan_to_num(answers - np.nanmean(answers, axis=1, keepdims=True))
    theirs, usual = pairs_of(ups_and_downs.T @ ups_and_downs), pairs_of(between)
    return bool(theirs @ usual > LIKE_THE_KEYS * np.linalg.norm(theirs) * np.linalg.norm(usual))


def _in_turn(codes: np.ndarray, points: int) -> np.ndarray:
    """Each person's answers one after another, with the missing ones last."""
    order = np.argsort(missing := codes == points, axis=1, kind="stable")
    return np.take_along_axis(codes, order[:, : (~missing).sum(axis=1).max()], axis=1)


def _unordered(codes: np.ndarray, points: int) -> np.ndarray:
    """The log likelihood from each person's own shares of the points, such as only the two ends."""
    counts = np.array([(codes == point).sum(axis=1) for point in range(points)])
    return (counts * np.log(counts.clip(1) / counts.sum(axis=0))).sum(axis=0)


def _following(in_turn: np.ndarray, cycles: Sequence[Cycle], points: int) -> np.ndarray:
    """(cycles, people): the log likelihood of following each."""
    of_one_length = (np.array(list(group)) for _, group in groupby(cycles, len))
    return np.vstack([_forward(in_turn, each, points) for each in of_one_length])


def _forward(in_turn: np.ndarray, cycles: np.ndarray, points: int) -> np.ndarray:
    """The forward algorithm. `cycles` is (cycles, steps)."""
    ticks = (1 - SLIP) * (cycles.T[:, :, None] == np.arange(points + 1)) + SLIP / points
    ticks[:, :, points] = 1
    ticks, period = ticks.astype(np.float32), cycles.shape[1]
    at_step = np.full((period, len(cycles), len(in_turn)), 1 / period, dtype=np.float32)
    total = np.zeros(at_step.shape[1:], dtype=np.float32)
    for answers in in_turn.T:
        at_step *= ticks.take(answers, axis=2)
        total += np.log(likelihood := at_step.sum(axis=0))
        at_step = np.roll(at_step, 1, axis=0) * ((1 - JUMP) / likelihood) + JUMP / period
    return total
