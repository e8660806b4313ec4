"""Gini trees and Breiman's random forest, for items with few levels.

A split comes from a levels x classes histogram, so nothing is sorted. Only branches that hold a
row to predict are grown. Each node's randomness comes from its parent alone, so those branches
are exactly the ones a whole tree would have.
"""

import math

import numpy as np
from numpy import uint64

from analysis.core.compiling import advance, below, kernel, random_states
from analysis.core.grid.folds import Fold

TREES_PER_BATCH = 50
RIGHT_BRANCH = uint64(0x9E3779B97F4A7C15)


def random_forest(fold: Fold, seed: int, trees: int) -> np.ndarray:
    tried = max(math.isqrt(fold.train.shape[1]), 1)
    return _vote(fold, random_states(seed, trees), tried, bootstrap=True)


def decision_tree(fold: Fold, seed: int) -> np.ndarray:
    return _vote(fold, random_states(seed, 1), fold.train.shape[1], bootstrap=False)


def _vote(fold: Fold, states: np.ndarray, tried: int, *, bootstrap: bool) -> np.ndarray:
    levels, values = _levels(np.concatenate([fold.train, fold.test]).T)
    labels = fold.labels.astype(np.uint32)
    votes = np.zeros((len(fold.test), len(fold.classes)))
    undecided = np.arange(len(fold.test))
    for start in range(0, len(states), TREES_PER_BATCH):
        batch = states[start : start + TREES_PER_BATCH]
        asked = (undecided + len(labels)).astype(np.uint32)
        _grow(levels, values, labels, asked, batch, uint64(tried), bootstrap, votes)
        # A row whose winner the remaining trees cannot overturn needs none of them.
        second, first = np.sort(votes, axis=1)[:, -2:].T
        undecided = np.flatnonzero(first - second <= len(states) - start - len(batch))
        if not len(undecided):
            break
    return votes.argmax(axis=1)


def _levels(items: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each answer's rank among its item's distinct values, and the value of each rank."""
    order = np.argsort(items, axis=1)
    ordered = np.take_along_axis(items, order, axis=1)
    rises = np.diff(ordered, axis=1, prepend=ordered[:, :1]) > 0
    ranks = rises.cumsum(axis=1, dtype=np.intp)
    levels = np.empty(items.shape, dtype=np.uint32)
    np.put_along_axis(levels, order, ranks, axis=1)
    values = np.zeros((len(items), ranks.max() + 1))
    np.put_along_axis(values, ranks, ordered, axis=1)
    return levels, values


@kernel
def _grow(
    levels: np.ndarray,
    values: np.ndarray,
    labels: np.ndarray,
    asked: np.ndarray,
    states: np.ndarray,
    tried: uint64,
    bootstrap: bool,
    votes: np.ndarray,
) -> None:
    """Add a tree per state to `votes`. `levels` is (items, training rows then rows to predict).

    It is one function with unsigned indices because calls that pass arrays, and checks for
    negative indices, would cost as much as the work on a small node.
    """
    zero, one = uint64(0), uint64(1)
    people, items, classes = uint64(len(labels)), uint64(len(levels)), uint64(votes.shape[1])
    weights, rows = np.zeros(people, np.uint32), np.zeros(people, np.uint32)
    in_class, present = np.zeros(classes, np.uint32), np.zeros(classes + one, np.uint32)
    histogram = np.zeros(uint64(values.shape[1]) * classes, np.uint32)
    on_left, order = np.zeros(classes, np.uint32), np.zeros(items, np.uint32)
    stack = np.zeros((len(labels) + 1, 5), uint64)

    for state in states:
        for person in range(people):
            weights[person] = not bootstrap
        if bootstrap:
            for _ in range(people):
                state = advance(state)
                weights[below(state, people)] += 1
        start = end = first_asked = waiting = zero
        for person in range(people):
            rows[end] = person
            end += uint64(weights[person] > 0)
        last_asked = uint64(len(asked))

        while True:
            # This node holds rows[start:end], and predicts asked[first_asked:last_asked].
            size = kinds = zero
            for at in range(start, end):
                label, weight = labels[rows[at]], weights[rows[at]]
                present[kinds] = label
                kinds += uint64(in_class[label] == 0)
                in_class[label] += weight
                size += weight

            best, best_item, best_low = -1.0, zero, zero
            if kinds > 1:
                for place in range(items):
                    order[place] = place
                drawn = zero
                # As in scikit-learn, the search goes on past `tried` until some item varies.
                while drawn < items and (drawn < tried or best < 0):
                    state = advance(state)
                    pick = drawn + below(state, items - drawn)
                    item = uint64(order[pick])
                    order[pick] = order[drawn]
                    drawn += one

                    lowest, highest = uint64(values.shape[1]), zero
                    for at in range(start, end):
                        row = uint64(rows[at])
                        level = uint64(levels[item, row])
                        histogram[level * classes + labels[row]] += weights[row]
                        lowest, highest = min(lowest, level), max(highest, level)

                    # Try each cut, and leave the histogram empty for the next item.
                    for cut in range(lowest, highest):
                        left_size = left_squares = right_squares = zero
                        for kind in range(kinds):
                            cell = cut * classes + present[kind]
                            left = uint64(on_left[kind]) + histogram[cell]
                            right = uint64(in_class[present[kind]]) - left
                            on_left[kind], histogram[cell] = left, 0
                            left_size += left
                            left_squares += left * left
                            right_squares += right * right
                        right_size = size - left_size
                        # Highest where the Gini impurity of the two sides is least.
                        purity = np.int64(left_squares * right_size + right_squares * left_size)
                        score = purity / np.int64(left_size * right_size)
                        if score > best:
                            best, best_item, best_low = score, item, uint64(cut)
                    for kind in range(kinds):
                        on_left[kind] = histogram[highest * classes + present[kind]] = 0

            if best < 0:
                for kind in range(kinds):
                    share = in_class[present[kind]] / size
                    for at in range(first_asked, last_asked):
                        votes[asked[at] - people, present[kind]] += share
            for kind in range(kinds):
                in_class[present[kind]] = 0

            if best >= 0:
                middle, best_high = start, uint64(values.shape[1])
                for at in range(start, end):
                    row = uint64(rows[at])
                    level = uint64(levels[best_item, row])
                    rows[at], rows[middle] = rows[middle], row
                    middle += uint64(level <= best_low)
                    best_high = min(best_high, level if level > best_low else best_high)
                threshold = (values[best_item, best_low] + values[best_item, best_high]) / 2
                middle_asked = first_asked
                for at in range(first_asked, last_asked):
                    row = uint64(asked[at])
                    asked[at], asked[middle_asked] = asked[middle_asked], row
                    middle_asked += uint64(values[best_item, levels[best_item, row]] <= threshold)

                node = stack[waiting]
                node[0], node[1], node[2], node[3] = middle, end, middle_asked, last_asked
                node[4] = state ^ RIGHT_BRANCH
                waiting += uint64(middle_asked < last_asked)
                if first_asked < middle_asked:
                    end, last_asked = middle, middle_asked
                    continue
            if waiting == 0:
                break
            waiting -= one
            node = stack[waiting]
            start, end, first_asked, last_asked, state = node[0], node[1], node[2], node[3], node[4]
