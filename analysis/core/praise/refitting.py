"""Refitting on a user's labelled acts, with held-out figures for what that gains."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from analysis.core import metrics
from analysis.core.evaluation import assign_folds, baseline_probabilities, held_out
from analysis.core.praise.acts import Act
from analysis.core.praise.evidence import ActMention, Evidence, learn_category_weights
from analysis.core.praise.fitting import Examples
from analysis.core.praise.learned import Judge

FOLDS = 5


@dataclass(frozen=True)
class Figure:
    """Good against bad, on the acts that a method decides. Neutral acts are left out."""

    method: str
    acts: int
    accuracy: float | None = None
    baseline_accuracy: float | None = None
    balanced_accuracy: float | None = None


def refit(
    acts: Sequence[Act],
    labels: np.ndarray,
    *,
    embeddings: bool,
    on_fold: Callable[[float], None] = lambda done: None,
) -> tuple[Judge, list[Figure]]:
    examples = Examples(acts[0].language, embeddings, acts, labels.tolist())
    everyone, done = np.arange(len(acts)), iter(range(FOLDS + 1))

    def leaning(train: np.ndarray, test: np.ndarray) -> np.ndarray:
        on_fold(next(done) / (FOLDS + 2))
        chances = examples.chances(examples.fit(train), test)
        return np.where(chances[:, 2] > chances[:, 0], 1, -1)

    figures = [
        figure("out of the box", labels, leaning(everyone[:0], everyone)),
        figure("refitted", labels, held_out(leaning, _folds(acts, labels))),
    ]
    return examples.fit(everyone), figures


def weigh_categories(
    acts: Sequence[Act],
    labels: np.ndarray,
    mentions: Sequence[Sequence[ActMention]],
    threshold: float,
) -> tuple[dict[str, float], list[Figure]]:
    """The paper's semantic-category weights, and its method with and without them."""

    def learn(rows: np.ndarray) -> dict[str, float]:
        return learn_category_weights([mentions[row] for row in rows], labels[rows].tolist())

    def majorities(train: np.ndarray, test: np.ndarray) -> np.ndarray:
        weights = learn(train)
        return np.array([Evidence(mentions[row], weights).majority(threshold) for row in test])

    everyone = np.arange(len(acts))
    return learn(everyone), [
        figure("corpus alone", labels, majorities(everyone[:0], everyone)),
        figure("corpus with categories", labels, held_out(majorities, _folds(acts, labels))),
    ]


def figure(method: str, labels: np.ndarray, decisions: np.ndarray) -> Figure:
    """Score `decisions` against `labels`. In both, -1 is bad, 0 neutral and 1 good."""
    scored = (labels != 0) & (decisions != 0)
    good, guessed = ((side[scored] > 0).astype(int) for side in (labels, decisions))
    if len(good) < 2:
        return Figure(method, len(good))
    shares = baseline_probabilities(good, 2, assign_folds(good, seed=0))
    scores = metrics.score(good, guessed, shares)
    return Figure(
        method, scores.n, scores.accuracy, scores.baseline_accuracy, scores.balanced_accuracy
    )


def _folds(acts: Sequence[Act], labels: np.ndarray) -> np.ndarray:
    return assign_folds(labels, seed=0, folds=FOLDS, groups=np.array([act.gist for act in acts]))
