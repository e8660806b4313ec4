"""Classification trees (Breiman et al., 1984) and random forests (Breiman, 2001).

A split minimises n_L G_L + n_R G_R, where a side of n rows, n_k of them in class k, has the Gini
impurity G = 1 - sum_k (n_k / n)^2. That is the same as maximising

    sum_k n_Lk^2 / n_L + sum_k n_Rk^2 / n_R.

Items have few levels, so the counts come from a levels x classes histogram and nothing is sorted.
Only branches that hold a row to predict are grown. Each node's randomness comes from its parent
alone, so those branches are exactly the ones a whole tree would have.
"""

import math

import numpy as np
from numpy import uint64

from analysis.core.compiling import advance, below, kernel, random_states
from analysis.core.grid.folds import Fold

TREES_PER_BATCH = 50
RIGHT_BRANCH = uint64(0x9E3779B97F4A7C15)


def random_forest(fold: Fold, seed: int, trees: int) -> np.ndarray:
    """Each tree gets a bootstrap sample, and each split a choice among sqrt(items) random items."""
    max_features = max(math.isqrt(fold.train.shape[1]), 1)
    return _vote(fold, random_states(seed, trees), max_features, bootstrap=True)


def decision_tree(fold: Fold, seed: int) -> np.ndarray:
    return _vote(fold, random_states(seed, 1), fold.train.shape[1], bootstrap=False)


def _vote(fold: Fold, states: np.ndarray, max_features: int, *, bootstrap: bool) -> np.ndarray:
    levels, values = _levels(np.concatenate([fold.train, fold.test]).T)
    labels = fold.labels.astype(np.uint32)
    votes = np.zeros((len(fold.test), len(fold.classes)))
    undecided = np.arange(len(fold.test))
    for start in range(0, len(states), TREES_PER_BATCH):
        batch = states[start : start + TREES_PER_BATCH]
        test_rows = (undecided + len(labels)).astype(np.uint32)
        _grow(levels, values, labels, test_rows, batch, uint64(max_features), bootstrap, votes)
        # Skip the rows whose leading class the remaining trees could not overturn.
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
    test_rows: np.ndarray,
    states: np.ndarray,
    max_features: uint64,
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
    class_counts, present = np.zeros(classes, np.uint32), np.zeros(classes + one, np.uint32)
    histogram = np.zeros(uint64(values.shape[1]) * classes, np.uint32)
    left_counts, order = np.zeros(classes, np.uint32), np.zeros(items, np.uint32)
    stack = np.zeros((len(labels) + 1, 5), uint64)

    for state in states:
        for person in range(people):
            weights[person] = not bootstrap
        if bootstrap:
            for _ in range(people):
                state = advance(state)
                weights[below(state, people)] += 1
        start = end = test_start = stack_size = zero
        for person in range(people):
            rows[end] = person
            end += uint64(weights[person] > 0)
        test_end = uint64(len(test_rows))

        while True:
            # This node holds rows[start:end], and predicts test_rows[test_start:test_end].
            size = present_count = zero
            for at in range(start, end):
                label, weight = labels[rows[at]], weights[rows[at]]
                present[present_count] = label
                present_count += uint64(class_counts[label] == 0)
                class_counts[label] += weight
                size += weight

            best, best_item, best_low = -1.0, zero, zero
            if present_count > 1:
                for place in range(items):
                    order[place] = place
                drawn = zero
                # As in scikit-learn, go on past `max_features` until some item varies.
                while drawn < items and (drawn < max_features or best < 0):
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
                        for k in range(present_count):
                            cell = cut * classes + present[k]
                            left = uint64(left_counts[k]) + histogram[cell]
                            right = uint64(class_counts[present[k]]) - left
                            left_counts[k], histogram[cell] = left, 0
                            left_size += left
                            left_squares += left * left
                            right_squares += right * right
                        right_size = size - left_size
                        # The criterion in the module's docstring, over a common denominator.
                        purity = np.int64(left_squares * right_size + right_squares * left_size)
                        score = purity / np.int64(left_size * right_size)
                        if score > best:
                            best, best_item, best_low = score, item, uint64(cut)
                    for k in range(present_count):
                        left_counts[k] = histogram[highest * classes + present[k]] = 0

            if best < 0:
                # A leaf votes with its class shares.
                for k in range(present_count):
                    share = class_counts[present[k]] / size
                    for at in range(test_start, test_end):
                        votes[test_rows[at] - people, present[k]] += share
            for k in range(present_count):
                class_counts[present[k]] = 0

            if best >= 0:
                # Partition the rows, put the right child on the stack, and go on with the left.
                middle, best_high = start, uint64(values.shape[1])
                for at in range(start, end):
                    row = uint64(rows[at])
                    level = uint64(levels[best_item, row])
                    rows[at], rows[middle] = rows[middle], row
                    middle += uint64(level <= best_low)
                    best_high = min(best_high, level if level > best_low else best_high)
                threshold = (values[best_item, best_low] + values[best_item, best_high]) / 2
                test_middle = test_start
                for at in range(test_start, test_end):
                    row = uint64(test_rows[at])
                    test_rows[at], test_rows[test_middle] = test_rows[test_middle], row
                    test_middle += uint64(values[best_item, levels[best_item, row]] <= threshold)

                node = stack[stack_size]
                node[0], node[1], node[2], node[3] = middle, end, test_middle, test_end
                node[4] = state ^ RIGHT_BRANCH
                stack_size += uint64(test_middle < test_end)
                if test_start < test_middle:
                    end, test_end = middle, test_middle
                    continue
            if stack_size == 0:
                break
            stack_size -= one
            node = stack[stack_size]
            start, end, test_start, test_end, state = node[0], node[1], node[2], node[3], node[4]
