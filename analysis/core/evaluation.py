"""The one cross-validation routine, for survey answers, texts and acts."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

FOLDS = 10


def assign_folds(
    labels: np.ndarray, *, seed: int, folds: int = FOLDS, groups: np.ndarray | None = None
) -> np.ndarray:
    """Give each row a fold, with every class (or range of scores) spread evenly over them.

    Rows are dealt out in label order, so a class with one member needs no special case.
    Rows of one group, such as an author, stay together.

    >>> np.bincount(assign_folds(np.array([0] * 7 + [1]), seed=0, folds=4)).tolist()
    [2, 2, 2, 2]
    """
    if groups is not None:
        _, first, group_of_row = np.unique(groups, return_index=True, return_inverse=True)
        return assign_folds(labels[first], seed=seed, folds=folds)[group_of_row]
    shuffled = np.random.default_rng(seed).permutation(len(labels))
    dealt = shuffled[np.argsort(labels[shuffled], kind="stable")]
    fold_of_row = np.empty(len(labels), dtype=np.intp)
    fold_of_row[dealt] = np.arange(len(labels)) % folds
    return fold_of_row


def splits(fold_of_row: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Training and held-out row numbers for each fold."""
    for fold in np.unique(fold_of_row):
        yield np.flatnonzero(fold_of_row != fold), np.flatnonzero(fold_of_row == fold)


def held_out(
    fit_predict: Callable[[np.ndarray, np.ndarray], Any], fold_of_row: np.ndarray
) -> np.ndarray:
    """Collect `fit_predict(train_rows, test_rows)` over the folds, back in row order.

    Everything that is fitted, selected or tuned belongs inside `fit_predict`.
    """
    rows, predictions = [], []
    for train, test in splits(fold_of_row):
        rows.append(test)
        predictions.append(np.asarray(fit_predict(train, test)))
    return np.concatenate(predictions)[np.argsort(np.concatenate(rows))]


def answer_shares(labels: np.ndarray, classes: int) -> np.ndarray:
    """(n_k + 1/2) / (n + classes / 2): the Jeffreys prior keeps an unseen class possible."""
    counts = np.bincount(labels, minlength=classes) + 0.5
    return counts / counts.sum()


def baseline_probabilities(labels: np.ndarray, classes: int, fold_of_row: np.ndarray) -> np.ndarray:
    """(rows, classes): the answer shares of each row's training folds."""
    return held_out(
        lambda train, test: np.tile(answer_shares(labels[train], classes), (len(test), 1)),
        fold_of_row,
    )
