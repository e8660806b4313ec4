"""The compiled classifiers behind scikit-learn's estimator API, for pipelines and notebooks."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from analysis.core.grid.classifiers import classify
from analysis.core.grid.folds import Fold


class PaperClassifier(ClassifierMixin, BaseEstimator):
    """One of the paper's eight classifiers, by its key in `PAPER_CLASSIFIER_NAMES`.

    `fit` keeps the rows and `predict` does the work, so ask for all predictions in one call.

    >>> PaperClassifier("knn").fit([[1], [1], [2], [5], [5]], list("aaabb")).predict([[1]]).tolist()
    ['a']
    """

    def __init__(self, name: str = "random_forest", random_state: int = 0) -> None:
        self.name = name
        self.random_state = random_state

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        self.rows_, self.labels_ = validate_data(self, X, y)
        self.classes_ = np.unique(self.labels_)
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        check_is_fitted(self)
        fold = Fold.of(self.rows_, self.labels_, validate_data(self, X, reset=False))
        return classify(self.name, fold, self.random_state)
