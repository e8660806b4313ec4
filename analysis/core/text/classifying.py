"""Predicting a label with a classifier, by cutting a score into classes where needed."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning

from analysis.core.text.labels import LEVELS, Label, RawPrediction

UNSEEN_LEVEL = -1e9


def fit_quietly(learner: Any, values: Any, target: np.ndarray) -> Any:
    """Fit without convergence warnings: the learners' settings are fixed, as in the papers."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "The number of unique classes")
        return learner.fit(values, target)


def classify(
    learner: Any, values: Any, actual: np.ndarray, classes: np.ndarray, label: Label
) -> Callable[[Any], RawPrediction]:
    """Learn `classes`. A predicted class stands for the mean of its training scores."""
    seen = np.unique(classes)
    if len(seen) < 2 or not values.shape[1]:
        return constant(actual)
    fit_quietly(learner, values, classes)
    means = np.array([actual[classes == one].mean() for one in seen])

    def predict(new: Any) -> RawPrediction:
        scores = class_scores(learner, new)
        if label.classes:
            return RawPrediction(0.5 + (scores[:, 1] - scores[:, 0]) / 2)
        levels = None
        if np.array_equal(classes, label.bins(actual, LEVELS)):
            levels = np.full((len(scores), LEVELS), UNSEEN_LEVEL)
            levels[:, seen] = scores
        return RawPrediction(means[scores.argmax(axis=1)], levels)

    return predict


def constant(actual: np.ndarray) -> Callable[[Any], RawPrediction]:
    return lambda new: RawPrediction(np.full(new.shape[0], actual.mean()))


def class_scores(learner: Any, values: Any) -> np.ndarray:
    """(texts, classes seen): higher is likelier."""
    if not hasattr(learner, "decision_function"):
        return learner.predict_proba(values)
    scores = learner.decision_function(values)
    return np.column_stack([-scores, scores]) if scores.ndim == 1 else scores
