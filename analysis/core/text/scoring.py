"""Accuracy figures for held-out answers, each beside its baseline's, in a form fit for JSON."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from analysis.core import metrics
from analysis.core.evaluation import held_out
from analysis.core.text.labels import LEVELS, GroundTruth, Label, RawPrediction

MARGIN = 0.1  # of the scale: a score this close counts as right
Figures = dict[str, Any]


def is_correct(label: Label, actual: np.ndarray, values: np.ndarray) -> np.ndarray:
    if label.classes:
        return (values > 0.5) == actual
    return np.abs(values - actual) <= MARGIN * (label.high - label.low) * (1 + 1e-9)


def level_scores(label: Label, raw: RawPrediction) -> np.ndarray:
    """The method's own order of the levels, or else their nearness to its estimate."""
    if raw.levels is not None:
        return raw.levels
    return -np.abs(raw.values[:, None] - label.centres(LEVELS))


def reciprocal_ranks(label: Label, actual: np.ndarray, raw: RawPrediction) -> np.ndarray:
    """1 if the true level (of five, or two classes) is ranked first, 1/2 if second, and so on.

    >>> guess = RawPrediction(np.zeros(2))
    >>> reciprocal_ranks(Label("x", 0, 5), np.array([0.5, 2.5]), guess).round(2).tolist()
    [1.0, 0.33]
    """
    order = np.argsort(-level_scores(label, raw), axis=1, kind="stable")
    return 1 / (1 + (order == label.bins(actual, LEVELS)[:, None]).argmax(axis=1))


def score_method(
    truth: GroundTruth,
    raws: Sequence[RawPrediction],
    estimates: np.ndarray | None,
    fold_of_row: np.ndarray,
) -> Figures:
    """`estimates` (texts, labels, 3) come from a method that calibrated itself within each fold."""
    by_label, hits, gains = [], np.full(truth.values.shape, np.nan), truth.values * np.nan
    for column, (label, raw) in enumerate(zip(truth.labels, raws, strict=True)):
        rows = truth.known(column)
        actual, answer = (
            truth.values[rows, column],
            RawPrediction(raw.values[rows], level_scores(label, raw)[rows]),
        )
        baseline = _baseline(label, actual, fold_of_row[rows])
        hits[rows, column] = is_correct(label, actual, answer.values)
        baseline_hits = _baseline_hits(label, actual, baseline, fold_of_row[rows])
        gains[rows, column] = hits[rows, column] - baseline_hits
        figures = {"label": label.name, "n": len(rows), **_figures(label, actual, answer)}
        figures |= {f"baseline_{k}": v for k, v in _figures(label, actual, baseline).items()}
        figures["baseline_accuracy"] = float(baseline_hits.mean())
        figures |= _intervals(hits[:, [column]], gains[:, [column]], truth.authors)
        if not label.classes and np.ptp(answer.values) > 0:
            figures["correlation"] = float(np.corrcoef(answer.values, actual)[0, 1])
        if raw.kept is not None:
            figures["size_reduction"] = 1 - raw.kept
        if estimates is not None:
            figures |= _calibration(label, actual, estimates[rows, column])
        by_label.append(figures)
    names = dict.fromkeys(name for one in by_label for name in one if name not in ("label", "n"))
    mean: Figures = {
        name: float(np.mean([one[name] for one in by_label if name in one]))
        for name in names
        if name != "calibration"
    }
    mean |= {"label": "mean", "n": len(hits), **_intervals(hits, gains, truth.authors)}
    return {"labels": by_label, "mean": mean}


def _baseline(label: Label, actual: np.ndarray, fold_of_row: np.ndarray) -> RawPrediction:
    """The majority class, or the mean score of the training folds."""
    if label.classes:
        return RawPrediction(np.full(len(actual), actual.mean()))
    means = held_out(lambda train, test: np.full(len(test), actual[train].mean()), fold_of_row)
    counts = np.bincount(label.bins(actual, LEVELS), minlength=LEVELS)
    return RawPrediction(means, np.tile(counts, (len(actual), 1)))


def _baseline_hits(
    label: Label, actual: np.ndarray, baseline: RawPrediction, fold_of_row: np.ndarray
) -> np.ndarray:
    """Which texts the better of two constant guesses gets right: the mean, or the commonest score.

    Where scores are skewed, few lie near their mean, so the mean alone is too easy to beat.
    """
    hits = is_correct(label, actual, baseline.values)
    if label.classes:
        return hits
    margin = MARGIN * (label.high - label.low)

    def commonest(train: np.ndarray, test: np.ndarray) -> np.ndarray:
        scores = np.sort(actual[train])
        # Find the window of two margins that holds most scores. It is a little narrower than
        # that, so that rounding cannot decide whether the scores at its two ends count.
        ends = np.searchsorted(scores, scores + 2 * margin * (1 - 1e-6), side="right")
        first = (ends - np.arange(len(scores))).argmax()
        return np.full(len(test), (scores[first] + scores[ends[first] - 1]) / 2)

    return max(hits, is_correct(label, actual, held_out(commonest, fold_of_row)), key=np.sum)


def _figures(label: Label, actual: np.ndarray, raw: RawPrediction) -> Figures:
    figures = {
        "accuracy": is_correct(label, actual, raw.values).mean(),
        "mrr": reciprocal_ranks(label, actual, raw).mean(),
    }
    if label.classes:
        # Averaged over both classes by their size, as Weka reports them.
        table = metrics.confusion_matrix(actual, (raw.values > 0.5).astype(np.intp), 2)
        hits, size, guessed = table.diagonal(), table.sum(axis=1), table.sum(axis=0)
        figures["precision"] = np.average(hits / np.maximum(guessed, 1), weights=size)
        figures["f_measure"] = np.average(2 * hits / (size + guessed), weights=size)
    else:
        errors = raw.values - actual
        figures |= {"mae": np.abs(errors).mean(), "rmse": np.sqrt(np.mean(errors**2))}
    return {name: float(value) for name, value in figures.items()}


def _calibration(label: Label, actual: np.ndarray, estimates: np.ndarray) -> Figures:
    """How often the intervals hold the true score, or how well probabilities match outcomes."""
    estimate, low, high = estimates.T
    if not label.classes:
        return {"coverage": float(np.mean((low <= actual) & (actual <= high)))}
    bins = metrics.calibration(estimate, actual, bins=min(max(len(actual) // 50, 2), 10))
    return {
        "calibration_error": metrics.calibration_error(bins),
        "calibration": [asdict(part) for part in bins],
    }


def _intervals(hits: np.ndarray, gains: np.ndarray, authors: np.ndarray) -> Figures:
    figures = {}
    for name, values in (("accuracy", hits), ("gain", gains)):
        figures[f"{name}_low"], figures[f"{name}_high"] = interval_by_author(values, authors)
    figures["accuracy_low"] = max(figures["accuracy_low"], 0.0)
    figures["accuracy_high"] = min(figures["accuracy_high"], 1.0)
    return figures


def interval_by_author(values: np.ndarray, authors: np.ndarray) -> tuple[float, float]:
    """A 95% interval for the mean of (texts, columns), in which each author is one observation.

    The mean is a ratio of sums, so an author with k values that add up to s contributes
    mean + (s - mean k) / (the average k). This is the usual linearisation for cluster samples.
    """
    counts = np.bincount(authors, (~np.isnan(values)).sum(axis=1))
    sums = np.bincount(authors, np.nansum(values, axis=1))[counts > 0]
    counts, mean = counts[counts > 0], np.nanmean(values)
    return metrics.mean_interval(mean + (sums - mean * counts) / counts.mean())
