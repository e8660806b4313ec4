"""Cross-validating the eight classifiers on one question."""

from collections.abc import Callable

import numpy as np

from analysis.core import metrics
from analysis.core.evaluation import FOLDS, assign_folds, baseline_probabilities, held_out
from analysis.core.grid import mlp, settings, simple, svm, trees
from analysis.core.grid.folds import Fold, prepare
from analysis.core.model_names import PAPER_CLASSIFIER_NAMES
from analysis.core.prediction.targets import Target


def classify(name: str, fold: Fold, seed: int, *, approximate: bool = False) -> np.ndarray:
    """Fit one classifier on a fold's training rows, and predict the class of each other row."""
    if len(fold.classes) == 1 or not fold.train.shape[1]:
        return np.full(len(fold.test), fold.classes[np.bincount(fold.labels).argmax()])
    forest_size = settings.LARGE_FOREST_TREES if approximate else settings.FOREST_TREES
    part_rows = settings.SVM_PART_ROWS if approximate else None
    classifiers: dict[str, Callable[[], np.ndarray]] = {
        "random_forest": lambda: trees.random_forest(fold, seed, forest_size),
        "decision_tree": lambda: trees.decision_tree(fold, seed),
        "knn": lambda: simple.nearest_neighbours(fold),
        "svm_linear": lambda: svm.svm(fold, svm.linear, seed, part_rows),
        "svm_poly": lambda: svm.svm(fold, svm.quadratic, seed, part_rows),
        "svm_rbf": lambda: svm.svm(fold, svm.radial, seed, part_rows),
        "perceptron": lambda: simple.perceptron(fold, seed),
        "mlp": lambda: mlp.mlp(fold, seed),
    }
    return fold.classes[classifiers[name]()]


def held_out_predictions(
    items: np.ndarray,
    labels: np.ndarray,
    fold_of_row: np.ndarray,
    *,
    seed: int,
    on_progress: Callable[[float], None] = lambda share: None,
) -> dict[str, np.ndarray]:
    """Each classifier's prediction for every row, from the folds that do not hold it."""
    approximate = len(labels) > settings.EXACT_UP_TO

    def fit_predict(train: np.ndarray, test: np.ndarray) -> np.ndarray:
        on_progress(fold_of_row[test[0]] / FOLDS)
        fold = prepare(items[train], labels[train], items[test])
        return np.column_stack(
            [classify(name, fold, seed, approximate=approximate) for name in PAPER_CLASSIFIER_NAMES]
        )

    return dict(zip(PAPER_CLASSIFIER_NAMES, held_out(fit_predict, fold_of_row).T, strict=True))


def score_classifiers(
    items: np.ndarray,
    target: Target,
    *,
    seed: int,
    on_progress: Callable[[float], None] = lambda share: None,
) -> dict[str, metrics.Scores]:
    """`items` is (people, items) with NaN for missing. The target must be trainable."""
    rows = target.sample(settings.MOST_PEOPLE, seed)
    labels = target.labels[rows].astype(np.intp)
    fold_of_row = assign_folds(labels, seed=seed)
    baseline = baseline_probabilities(labels, len(target.groups), fold_of_row)
    predictions = held_out_predictions(
        items[rows], labels, fold_of_row, seed=seed, on_progress=on_progress
    )
    return {name: metrics.score(labels, guesses, baseline) for name, guesses in predictions.items()}
