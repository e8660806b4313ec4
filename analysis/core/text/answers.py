"""Predicting a study's answers from a text, in two steps.

The first step estimates the writer's answers to the personality items. The second gives those
to the study's live model, which predicts its questions.
"""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from statistics import fmean

import numpy as np

from analysis.core import metrics
from analysis.core.evaluation import splits
from analysis.core.prediction import live
from analysis.core.prediction.targets import MIN_PEOPLE, MISSING, Target
from analysis.core.text import ensemble
from analysis.core.text.bags import Features, take
from analysis.core.text.labels import GroundTruth, Label
from analysis.core.text.scoring import Figures, interval_by_author
from analysis.core.text.storage import storable

MOST_COMPONENTS = 10


@storable("ItemModel")
@dataclass(frozen=True)
class ItemModel:
    """Estimates the items' principal components, which are far less noisy than single items."""

    groups: Sequence[str]
    components: ensemble.Ensemble
    loadings: np.ndarray  # (components, items)
    mean: np.ndarray
    low: np.ndarray
    high: np.ndarray

    def estimate(self, features: Features) -> np.ndarray:
        """(texts, items) in scale points."""
        components = self.components.estimate(features)[:, :, 0]
        return (self.mean + components @ self.loadings).clip(self.low, self.high)


def fit_items(features: Features, items: np.ndarray, authors: np.ndarray) -> ItemModel:
    """`items` is (texts, items): the answers of each text's writer, NaN where missing."""
    mean = _item_means(items)
    filled = np.where(np.isnan(items), mean, items)
    loadings = np.linalg.svd(filled - mean, full_matrices=False)[2][:MOST_COMPONENTS]
    scores = (filled - mean) @ loadings.T
    labels = [Label("component", one.min(), one.max()) for one in scores.T]
    fitted = ensemble.fit(features, GroundTruth(labels, scores, authors))
    return ItemModel(list(features), fitted, loadings, mean, filled.min(axis=0), filled.max(axis=0))


def evaluate(
    features: Features,
    person_of_text: np.ndarray,
    authors: np.ndarray,
    fold_of_text: np.ndarray,
    items: np.ndarray,
    targets: Sequence[Target],
    progress: Callable[[float], None] = lambda share: None,
) -> Figures:
    """Score both steps together on held-out writers, of whom neither step has seen anything.

    `items` and `targets` cover all the study's people; those who wrote nothing train step two.
    """
    texts, actual = len(person_of_text), items[person_of_text]
    estimated, typical = np.empty(actual.shape), np.empty(actual.shape)
    # Per question: from the text, from the true items, and the answer shares.
    chances = [np.empty((3, texts, len(target.groups))) for target in targets]
    folds = list(splits(fold_of_text))
    for done, (train, test) in enumerate(folds):
        progress(done / len(folds))
        first = fit_items(take(features, train), actual[train], authors[train])
        estimated[test], typical[test] = first.estimate(take(features, test)), first.mean
        second = live.fit(items, targets, np.setdiff1d(np.arange(len(items)), person_of_text[test]))
        answers = second.predict(estimated[test]), second.predict(actual[test]), second.baselines
        for of_question, *three in zip(chances, *answers, strict=True):
            of_question[0, test], of_question[1, test], of_question[2, test] = three

    questions: list[Figures] = []
    gains = []
    for target, of_question in zip(targets, chances, strict=True):
        labels = target.labels[person_of_text]
        if (answered := labels != MISSING).sum() < MIN_PEOPLE or not target.trainable:
            continue
        labels, (from_text, from_items, shares) = labels[answered], of_question[:, answered]
        figures = asdict(metrics.score(labels, from_text, shares))
        questions.append(
            {name: figures[name] for name in ("n", "accuracy", "baseline_accuracy", "skill")}
            | {"key": target.question.key, "text": target.question.text}
            | {"skill_from_items": metrics.skill(labels, from_items, shares)}
        )
        lost = metrics.log_losses(labels, shares)
        gains.append(np.full(texts, np.nan))
        gains[-1][answered] = (lost - metrics.log_losses(labels, from_text)) / lost.mean()
    report = {
        "item_mae": float(np.nanmean(np.abs(estimated - actual))),
        "baseline_item_mae": float(np.nanmean(np.abs(typical - actual))),
        "questions": questions,
    }
    if not questions:
        return report
    measures = ("accuracy", "baseline_accuracy", "skill", "skill_from_items")
    means = {name: fmean(one[name] for one in questions) for name in measures}
    low, high = interval_by_author(np.column_stack(gains), authors)
    return report | means | {"skill_low": low, "skill_high": high}


def _item_means(items: np.ndarray) -> np.ndarray:
    return np.nansum(items, axis=0) / np.maximum((~np.isnan(items)).sum(axis=0), 1)
