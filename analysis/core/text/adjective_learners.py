"""PerSense's eight classifiers and three regressors on adjective counts (section 3.2)."""

import numpy as np

from analysis.core.learners import PAPER_CLASSIFIERS, PAPER_REGRESSORS
from analysis.core.text.bags import Features
from analysis.core.text.classifying import classify, constant, fit_quietly
from analysis.core.text.densities import bin_count, common_adjectives, usable_rows
from analysis.core.text.labels import Label, Predictor, RawPrediction
from analysis.core.text.settings import TextSettings

MOST_ADJECTIVES = 345  # as many as the paper kept


def fit(
    learner: str, features: Features, actual: np.ndarray, label: Label, settings: TextSettings
) -> Predictor:
    rows = usable_rows(features, actual, label, settings)
    bag, actual = features["adjectives"].take(rows), actual[rows]
    names = common_adjectives(bag, settings)[:MOST_ADJECTIVES]
    counts = bag.columns(names).toarray().astype(np.float64)
    if not names:
        predict = constant(actual)
    elif learner in PAPER_CLASSIFIERS:
        classes = label.bins(actual, bin_count(label, len(rows), settings))
        predict = classify(
            PAPER_CLASSIFIERS[learner](settings.seed), counts, actual, classes, label
        )
    else:
        # The paper's settings suit scores from 0 to 1.
        width = label.high - label.low
        regressor = PAPER_REGRESSORS[learner](settings.seed)
        fit_quietly(regressor, counts, (actual - label.low) / width)

        def predict(new: np.ndarray) -> RawPrediction:
            return RawPrediction(label.low + width * regressor.predict(new).clip(0, 1))

    return lambda new: predict(new["adjectives"].columns(names).toarray().astype(np.float64))
