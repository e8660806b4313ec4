"""The cycles of answers that careless people repeat. `codes` is as in `honest_answers`."""

from collections import Counter
from functools import cache
from itertools import combinations, product

import numpy as np

# Places among the scale's points, in the order that they are ticked.
Cycle = tuple[int, ...]

LONGEST_PERIOD = 12
# Every cycle up to this length is tried. A longer one is read from people who repeat it.
SHORT_PERIOD = 3
MOST_SLIPS = 0.25
MOST_SHARED = 16


def rotations(cycle: Cycle) -> list[Cycle]:
    return [cycle[start:] + cycle[:start] for start in range(len(cycle))]


@cache
def usual_cycles(points: int) -> frozenset[Cycle]:
    """Every short cycle, and steps up, down or both ways, from any start."""
    lengths = range(1, SHORT_PERIOD + 1)
    cycles = [each for length in lengths for each in product(range(points), repeat=length)]
    for low, high in combinations(range(points), 2):
        up = tuple(range(low, high + 1))
        for steps in (up, up[::-1], up + up[-2:0:-1]):
            cycles += rotations(steps)
    return frozenset(_cycle_of(2 * each) for each in cycles)


def shared_cycles(codes: np.ndarray, points: int) -> list[Cycle]:
    """The longer cycles that fit several people best: their usual answer at each step."""
    count, answered = codes.shape[1], (codes < points).sum(axis=1)
    given = np.array([codes == point for point in range(points)], dtype=np.float32)
    found: Counter[tuple[int, ...]] = Counter()
    for period in range(SHORT_PERIOD + 1, min(count, LONGEST_PERIOD) + 1):
        steps = np.arange(count) % period
        votes = given @ np.eye(period, dtype=np.float32)[steps]
        keeping = votes.max(axis=0).sum(axis=1) > (1 - MOST_SLIPS) * answered
        found.update(map(tuple, votes[:, keeping].argmax(0)[:, steps].tolist()))
    return [_cycle_of(answers) for answers, n in found.most_common(MOST_SHARED) if n > 1]


def _cycle_of(answers: tuple[int, ...]) -> Cycle:
    """The shortest that gives these answers when it is repeated."""
    return next(answers[:n] for n in range(1, len(answers) + 1) if answers[n:] == answers[:-n])
