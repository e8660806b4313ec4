"""Finding the people of a table that a study already holds, where no ID tells.

Equal answers alone prove nothing, since two people may give them. A row is known only as part of
an earlier file. More matching rows than chance could produce are a reason to ask the user.
"""

import hashlib
from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from surveys.core.importing.conversion import Batch

NEW = -1
# Two sets of answers that agree this far are one person's, with a cell or two corrected.
SAME_PERSON_AGREEMENT = 0.7
ANSWERS_BEYOND_CHANCE = 40


@dataclass(frozen=True)
class Fingerprint:
    """Recognises a whole file, even after some of its people have been erased."""

    rows: int
    keys: list[str]
    of_answers: str
    # Empty if the file had no IDs.
    of_ids: str


def fingerprint(batch: Batch, keys: list[str], rows: slice = slice(None)) -> Fingerprint:
    answers = batch.answers_to(keys)[rows]
    of_answers = hashlib.sha256(np.ascontiguousarray(answers).data).hexdigest()
    with_ids = "\n".join([of_answers, *batch.ids[rows]]).encode()
    of_ids = hashlib.sha256(with_ids).hexdigest() if batch.ids else ""
    return Fingerprint(len(answers), keys, of_answers, of_ids)


def in_earlier_files(
    batch: Batch, earlier: Sequence[Fingerprint], *, small_too: bool
) -> np.ndarray:
    """Which rows belong to earlier files that this one starts or ends with.

    A very small file may be repeated by chance, so it counts only if `small_too`, if its IDs match
    as well, or if it is the whole of this one.
    """
    files = [file for file in earlier if set(file.keys) <= set(batch.keys)]
    files.sort(key=lambda file: -file.rows)
    start, stop = 0, len(batch)
    while True:
        for file in (file for file in files if file.rows <= stop - start):
            telling = file.rows > 2 and file.rows * len(file.keys) >= ANSWERS_BEYOND_CHANCE
            sure = telling or file.rows == len(batch) or bool(batch.ids and file.of_ids)
            if (sure or small_too) and _is_file(batch, slice(start, start + file.rows), file):
                start += file.rows
                break
            # Newest first. A row or two at the end may well be equal by chance.
            if telling and _is_file(batch, slice(stop - file.rows, stop), file):
                stop -= file.rows
                break
        else:
            places = np.arange(len(batch))
            return (places < start) | (places >= stop)
        files.remove(file)


def same_people(rows: np.ndarray, stored: np.ndarray) -> np.ndarray:
    """Each row's place in `stored`, or NEW. Both are (people, questions) codes."""
    places = np.full(len(rows), NEW)
    shared = min(len(rows), len(stored))
    if not shared or not rows.shape[1]:
        return places
    in_step = (rows[:shared] == stored[:shared]).all(axis=1)
    telling = shared > 1 and shared * rows.shape[1] >= ANSWERS_BEYOND_CHANCE
    if in_step.all() and (telling or shared == len(stored)):
        places[:shared] = np.arange(shared)
        return places
    equal = pair_equal(rows, stored)
    resorted = telling and len(rows) == len(stored) and NEW not in equal
    if not resorted and not _beyond_chance(rows, stored):
        return places
    if in_step.mean() < 0.5:
        return equal
    same = np.flatnonzero(agreement(rows[:shared], stored[:shared]) >= SAME_PERSON_AGREEMENT)
    places[same] = same
    left, free = np.flatnonzero(places == NEW), np.setdiff1d(np.arange(len(stored)), same)
    moved = pair_equal(rows[left], stored[free])
    places[left[moved != NEW]] = free[moved[moved != NEW]]
    return places


def pair_equal(rows: np.ndarray, stored: np.ndarray) -> np.ndarray:
    """Give each row the first equal stored row that is still free, or NEW."""
    waiting: dict[bytes, deque[int]] = defaultdict(deque)
    for place, row in enumerate(stored):
        waiting[row.tobytes()].append(place)
    queues = (waiting.get(row.tobytes()) for row in rows)
    return np.array([queue.popleft() if queue else NEW for queue in queues], dtype=np.intp)


def agreement(rows: np.ndarray, stored: np.ndarray) -> np.ndarray:
    """Per pair of rows, the share of the questions answered in both that got the same answer."""
    both = (rows != 0) & (stored != 0)
    return 1 - ((rows != stored) & both).sum(axis=1) / np.maximum(both.sum(axis=1), 1)


def _is_file(batch: Batch, rows: slice, file: Fingerprint) -> bool:
    here = fingerprint(batch, file.keys, rows)
    if here.of_ids and file.of_ids:
        return here.of_ids == file.of_ids
    return here.of_answers == file.of_answers


def _beyond_chance(rows: np.ndarray, stored: np.ndarray) -> bool:
    """Whether far more rows pair up across the two sets than within them.

    Only patterns that occur exactly twice count, so straight-liners weigh nothing.
    """
    both = np.ascontiguousarray(np.concatenate([rows, stored]))
    _, patterns = np.unique(both.view(f"V{both.shape[1]}").ravel(), return_inverse=True)
    here, there = (
        np.bincount(part, minlength=patterns.max() + 1) for part in np.split(patterns, [len(rows)])
    )
    twice = here + there == 2
    across, within = (twice & (here == 1)).sum(), (twice & (here != 1)).sum()
    odds = 2 * len(rows) * len(stored) / (len(rows) ** 2 + len(stored) ** 2)
    return bool(across >= 3 + int(3 * (within + 0.5) * odds))
