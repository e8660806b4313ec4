"""The one set of metrics. Labels are 0..classes-1, and probabilities are (rows, classes)."""

from dataclasses import dataclass

import numpy as np

Z_95 = 1.959964


@dataclass(frozen=True)
class Scores:
    n: int
    accuracy: float
    baseline_accuracy: float
    gain_low: float
    gain_high: float
    balanced_accuracy: float
    macro_f1: float
    confusion: list[list[int]]  # [actual][predicted]
    skill: float | None  # None for a model that gives no probabilities


@dataclass(frozen=True)
class NumericScores:
    n: int
    skill: float  # R^2: 1 - squared error / that of the training rows' mean
    rmse: float
    baseline_rmse: float


@dataclass(frozen=True)
class CalibrationBin:
    claimed: float
    observed: float
    count: int


def log_losses(labels: np.ndarray, probabilities: np.ndarray) -> np.ndarray:
    """-log p for each row, where p is the probability that was given to its true label."""
    return -np.log(np.maximum(probabilities[np.arange(len(labels)), labels], 1e-12))


def skill(labels: np.ndarray, probabilities: np.ndarray, baseline: np.ndarray) -> float:
    """1 - log loss / the baseline's log loss: 0 is no better than the answer shares.

    This is McFadden's (1974) pseudo-R^2, computed on held-out rows.
    """
    baseline_loss = log_losses(labels, baseline).mean()
    if baseline_loss == 0:
        return 0.0
    return float(1 - log_losses(labels, probabilities).mean() / baseline_loss)


def skill_by_person(losses: np.ndarray, baseline_losses: np.ndarray) -> np.ndarray:
    """Values whose mean is the skill s = 1 - L / B, for the mean losses L and B.

    Each is s - (l_i - (1 - s) b_i) / B, so their spread gives the delta method's standard error.
    """
    ratio = losses.mean() / baseline_losses.mean()
    return 1 - ratio - (losses - ratio * baseline_losses) / baseline_losses.mean()


def mean_interval(values: np.ndarray) -> tuple[float, float]:
    """A normal 95% interval for the mean: mean +- 1.96 SD / sqrt(n)."""
    margin = Z_95 * values.std(ddof=1) / np.sqrt(len(values)) if len(values) > 1 else 0.0
    return float(values.mean() - margin), float(values.mean() + margin)


def confusion_matrix(labels: np.ndarray, predicted: np.ndarray, classes: int) -> np.ndarray:
    cells = labels.astype(np.intp) * classes + predicted
    return np.bincount(cells, minlength=classes**2).reshape(classes, classes)


def score(labels: np.ndarray, predictions: np.ndarray, baseline: np.ndarray) -> Scores:
    """Score held-out labels or probabilities beside the baseline's probabilities.

    Balanced accuracy is the mean of TP / (TP + FN), and macro F1 the mean of
    2 TP / (2 TP + FP + FN), over the classes that occur. The gain is accuracy less the baseline's,
    and its interval comes from the paired differences, row by row.

    >>> shares = np.tile([0.7, 0.3], (4, 1))
    >>> scores = score(np.array([0, 0, 0, 1]), np.array([0, 0, 0, 1]), shares)
    >>> scores.accuracy, scores.baseline_accuracy
    (1.0, 0.75)
    """
    has_probabilities = predictions.ndim == 2
    predicted = predictions.argmax(axis=1) if has_probabilities else predictions
    confusion = confusion_matrix(labels, predicted, baseline.shape[1])
    hits, actual, guessed = confusion.diagonal(), confusion.sum(axis=1), confusion.sum(axis=0)
    # The commonest answer overall. Choosing it per fold does worse than chance when two answers
    # are level, since holding out one favours the other; that would flatter every model.
    baseline_right = labels == actual.argmax()
    right = (predicted == labels).astype(float)
    gain_low, gain_high = mean_interval(right - baseline_right)
    if gain_high < 0:
        # A model that knows nothing suffers in that same way. So it is surely worse only if it
        # also loses to the choice of each fold.
        fold_right = labels == baseline.argmax(axis=1)
        gain_high = min(max(gain_high, mean_interval(right - fold_right)[1]), 0)
    occurs = actual > 0
    return Scores(
        n=len(labels),
        accuracy=float(hits.sum() / len(labels)),
        baseline_accuracy=float(baseline_right.mean()),
        gain_low=gain_low,
        gain_high=gain_high,
        balanced_accuracy=float((hits[occurs] / actual[occurs]).mean()),
        macro_f1=float((2 * hits[occurs] / (actual + guessed)[occurs]).mean()),
        confusion=confusion.tolist(),
        skill=skill(labels, predictions, baseline) if has_probabilities else None,
    )


def calibration(claimed: np.ndarray, happened: np.ndarray, bins: int = 10) -> list[CalibrationBin]:
    """Claimed probabilities against how often the thing happened, in bins of equal size."""
    order = np.argsort(claimed, kind="stable")
    return [
        CalibrationBin(float(claimed[rows].mean()), float(happened[rows].mean()), len(rows))
        for rows in np.array_split(order, bins)
        if len(rows)
    ]


def calibration_error(bins: list[CalibrationBin]) -> float:
    """Expected calibration error: sum over bins of (count / n) |claimed - observed|."""
    gaps = [abs(part.claimed - part.observed) for part in bins]
    return float(np.average(gaps, weights=[part.count for part in bins]))
