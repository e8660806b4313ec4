"""Response-pattern indices: runs of one answer, repeating cycles and duplicate people.

`answers` is (people, items) of small integers, in the order shown and before reverse keying.
0 means unanswered.
"""

import numpy as np

from surveys.core.codes import MAX_CODE, UNANSWERED
from surveys.core.dataset import Dataset
from surveys.core.orders import shown_places
from surveys.core.question import Role
from surveys.core.questionnaire import Questionnaire
from surveys.core.shuffling import shuffle_tree

# A zigzag up and down a five-point scale repeats every eight answers.
LONGEST_CYCLE = 8
# Fewer answers than this are the same for two people by chance.
MIN_ANSWERS_TO_MATCH = 20


def answers_as_shown(
    dataset: Dataset, version: Questionnaire, seeds: np.ndarray, shuffled: np.ndarray
) -> np.ndarray:
    """The items of one version, numbered so that equal points are equal in every item.

    `shuffled` is False for people who never saw the survey's own order, such as imported ones.
    """
    items = [dataset.questionnaire.question(item.key) for item in version.with_role(Role.ITEM)]
    level_of: dict[float, int] = {}
    answers = np.zeros((len(dataset), len(items)), dtype=np.uint16, order="F")
    for column, item in enumerate(items):
        levels = np.zeros(MAX_CODE + 1, dtype=np.uint16)
        for code, point in item.points.items():
            levels[code] = level_of.setdefault(point, len(level_of) + 1)
        answers[:, column] = levels.take(dataset.column(item.key))
    positions = [version.positions[item.key] for item in items]
    if version.has_flow:
        # What was hidden goes last, since it does not interrupt a run.
        places = np.where(shuffled[:, None], shown_places(version, seeds)[:, positions], positions)
        hidden = ~dataset.shown_in(items) * len(version.questions)
        return np.take_along_axis(answers, (places + hidden).argsort(axis=1), axis=1)
    if shuffled.any() and not shuffle_tree(version).is_fixed:
        order = shown_places(version, seeds[shuffled])[:, positions].argsort(axis=1)
        answers[shuffled] = np.take_along_axis(answers[shuffled], order, axis=1)
    return answers


def run_lengths(answers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each person's longest run of one answer (longstring; Johnson 2005), and their mean run.

    A skipped item ends a run.

    >>> longest, mean = run_lengths(np.array([[3, 3, 3, 1], [2, 0, 0, 2], [0, 0, 0, 0]]))
    >>> longest.tolist(), mean.tolist()
    ([3.0, 1.0, nan], [2.0, 1.0, nan])
    """
    streak, longest, runs = np.zeros((3, len(answers)), dtype=np.uint16)
    previous = np.zeros(len(answers), dtype=answers.dtype)
    for column in answers.T:
        streak = (streak * (column == previous) + 1) * (column != UNANSWERED)
        np.maximum(longest, streak, out=longest)
        runs += streak == 1
        previous = column
    mean = _count(answers != UNANSWERED) / np.where(runs, runs, np.nan)
    return np.where(runs, longest, np.nan), mean


def repeat_shares(answers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """s(1) and the maximum of s(lag), where s(lag) is the share of answers with x[t] = x[t - lag].

    >>> [share.tolist() for share in repeat_shares(np.array([[1, 2] * 6]))]
    [[0.0], [1.0]]
    """
    answered, shares = answers != UNANSWERED, []
    for lag in range(1, max(min(LONGEST_CYCLE, answers.shape[1] // 3), 1) + 1):
        both = answered[:, lag:] & answered[:, :-lag]
        pairs = _count(both)
        same = _count((answers[:, lag:] == answers[:, :-lag]) & both)
        shares.append(same / np.where(pairs >= 3, pairs, np.nan))
    return shares[0], np.fmax.reduce(shares)


def duplicates(answers: np.ndarray, eligible: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How many other eligible people gave exactly the same answers, and how many came earlier.

    >>> rows = np.array([[1, 2] * 10, [2, 1] * 10, [1, 2] * 10])
    >>> [count.tolist() for count in duplicates(rows, np.ones(3, dtype=bool))]
    [[1.0, 0.0, 1.0], [0.0, 0.0, 1.0]]
    """
    others, earlier = np.full((2, len(answers)), np.nan)
    rows = np.flatnonzero(eligible & (_count(answers != UNANSWERED) >= MIN_ANSWERS_TO_MATCH))
    if len(rows):
        block = np.ascontiguousarray(answers[rows])
        patterns = block.view(f"V{block[0].nbytes}").ravel().tolist()
        seen: dict[bytes, int] = {}
        before = []
        for pattern in patterns:
            before.append(count := seen.get(pattern, 0))
            seen[pattern] = count + 1
        earlier[rows] = before
        others[rows] = [seen[pattern] - 1 for pattern in patterns]
    return others, earlier


def _count(holds: np.ndarray) -> np.ndarray:
    return holds.sum(axis=1, dtype=np.uint16)
