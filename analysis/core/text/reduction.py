"""Information gain and PCA over word categories, after the feature-reduction paper."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.special import xlogy
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC, LinearSVC

from analysis.core.text.bags import Features
from analysis.core.text.classifying import classify
from analysis.core.text.labels import Label, Predictor, RawPrediction
from analysis.core.text.settings import TextSettings

VARIANCE_KEPT = 0.95
LEARNERS: dict[str, Callable[[], object]] = {
    "kernel_svm": lambda: SVC(gamma="auto"),
    "linear_svm": lambda: LinearSVC(dual=False),
    "logistic": lambda: LogisticRegression(max_iter=300),
}


def fit(
    variant: str, features: Features, actual: np.ndarray, label: Label, settings: TextSettings
) -> Predictor:
    """`variant` is a reduction and a learner, as in "pca_logistic". Scores split at the median."""
    reduction, _, learner = variant.partition("_")
    names, values = features["categories"].names, features["categories"].values.toarray()
    classes = (actual > (0.5 if label.classes else np.median(actual))).astype(np.intp)
    centre, deviation = values.mean(axis=0, dtype=np.float64), values.std(axis=0)
    spread = np.where(deviation > 1e-7, deviation, np.inf)
    standard = (values - centre) / spread
    projection = REDUCTIONS[reduction](standard, classes)
    predict = classify(LEARNERS[learner](), standard @ projection, actual, classes, label)

    def reduced(new: Features) -> RawPrediction:
        scaled = (new["categories"].columns(names).toarray() - centre) / spread
        return replace(predict(scaled @ projection), kept=projection.shape[1] / len(names))

    return reduced


def information_gain(values: np.ndarray, classes: np.ndarray) -> float:
    """Bits gained at a feature's best cut; 0 if Fayyad & Irani's (1993) rule rejects the cut.

    With H the entropy of the classes, gain = H - (n_left H_left + n_right H_right) / n. For two
    classes, the rule asks that n gain > log2(n - 1) + log2(7) - 2 (H - H_left - H_right).
    Without that rule, which Weka applies, every continuous feature would seem to gain something.

    >>> classes = np.repeat([0, 1], 10)
    >>> information_gain(np.arange(20), classes), information_gain(np.arange(20) % 2, classes)
    (1.0, 0.0)
    """
    order, size = np.argsort(values), len(values)
    below = np.flatnonzero(np.diff(values[order]) > 0) + 1
    if not len(below):
        return 0.0
    high, high_below = classes.sum(), np.cumsum(classes[order])[below - 1]
    whole = _entropy(high / size)
    left, right = _entropy(high_below / below), _entropy((high - high_below) / (size - below))
    gains = whole - (below * left + (size - below) * right) / size
    best = gains.argmax()
    # A side with any entropy holds both classes, and a pure side adds nothing.
    cost = np.log2(size - 1) + np.log2(7) - 2 * (whole - left[best] - right[best])
    return float(gains[best]) if gains[best] > cost / size else 0.0


def _entropy(share: np.ndarray) -> np.ndarray:
    return -(xlogy(share, share) + xlogy(1 - share, 1 - share)) / np.log(2)


def _informative(values: np.ndarray, classes: np.ndarray) -> np.ndarray:
    return np.eye(values.shape[1])[:, [information_gain(one, classes) > 0 for one in values.T]]


def _principal(values: np.ndarray, classes: np.ndarray) -> np.ndarray:
    variances, axes = np.linalg.eigh(values.T @ values)
    enough = np.searchsorted(np.cumsum(variances[::-1]), VARIANCE_KEPT * variances.sum()) + 1
    return axes[:, ::-1][:, :enough]


# Each gives a matrix that maps the standardised features to those kept.
REDUCTIONS: dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
    "all": lambda values, classes: np.eye(values.shape[1]),
    "gain": _informative,
    "pca": _principal,
}
