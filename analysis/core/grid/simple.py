"""k nearest neighbours and the perceptron, whose cost in scikit-learn is nearly all overhead."""

import numpy as np
from numpy import uint64

from analysis.core.compiling import advance, below, kernel, random_states
from analysis.core.grid.folds import Fold

NEIGHBOURS = 5
# When scikit-learn's perceptron stops.
MOST_EPOCHS, PATIENCE, TOLERANCE = 1000, 5, 1e-3


def nearest_neighbours(fold: Fold) -> np.ndarray:
    """The commonest class among the NEIGHBOURS nearest training rows, by Euclidean distance."""
    # Squared distances, less a term that is the same along each row.
    distances = (-2 * fold.test) @ fold.train.T
    distances += np.square(fold.train).sum(axis=1)
    votes, rows = np.zeros((len(fold.test), len(fold.classes))), np.arange(len(fold.test))
    for _ in range(min(NEIGHBOURS, len(fold.train))):
        nearest = distances.argmin(axis=1)
        votes[rows, fold.labels[nearest]] += 1
        distances[rows, nearest] = np.inf
    return votes.argmax(axis=1)


def perceptron(fold: Fold, seed: int) -> np.ndarray:
    """One perceptron per class against the rest, or a single one for two classes."""
    classes = len(fold.classes)
    weights = np.zeros((classes, fold.train.shape[1] + 1))
    states, order = random_states(seed, classes), np.arange(len(fold.train))
    for label in range(classes == 2, classes):
        signs = np.where(fold.labels == label, 1.0, -1.0)
        _correct_mistakes(fold.train, signs, order, states[label], weights[label])
    return (fold.test @ weights[:, :-1].T + weights[:, -1]).argmax(axis=1)


@kernel
def _correct_mistakes(
    rows: np.ndarray, signs: np.ndarray, order: np.ndarray, state: uint64, weights: np.ndarray
) -> None:
    """The perceptron rule (Rosenblatt, 1958): where y (w'x + b) <= 0, add y x to w and y to b."""
    least_loss, epochs_without_gain = 1e300, 0
    for _ in range(MOST_EPOCHS):
        for at in range(1, len(order)):
            state = advance(state)
            other = below(state, uint64(at + 1))
            order[at], order[other] = order[other], order[at]
        loss = 0.0
        for row in order:
            margin = weights[-1]
            for item in range(rows.shape[1]):
                margin += weights[item] * rows[row, item]
            if margin * signs[row] <= 0:
                loss -= margin * signs[row] / len(order)
                weights[-1] += signs[row]
                for item in range(rows.shape[1]):
                    weights[item] += signs[row] * rows[row, item]
        epochs_without_gain = epochs_without_gain + 1 if loss > least_loss - TOLERANCE else 0
        least_loss = min(least_loss, loss)
        if epochs_without_gain == PATIENCE:
            return
