"""Refitting on a user's labelled acts, with held-out figures for what that gains."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from analysis.core import metrics
from analysis.core.evaluation import assign_folds, baseline_probabilities, held_out
from analysis.core.praise.acts import Act
from analysis.core.praise.encoders import Encoder
from analysis.core.praise.evidence import ActMention, Evidence, learn_category_weights
from analysis.core.praise.fitting import Examples
from analysis.core.praise.learned import Judge, Opinion
from analysis.core.praise.verdicts import weigh

FOLDS = 5
ENCODING_SHARE = 0.5  # of a refit's progress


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
    encoder: Encoder,
    mentions: Sequence[Sequence[ActMention]] = (),
    progress: Callable[[float], None] = lambda share: None,
) -> tuple[Judge, list[Figure]]:
    """With each act's `mentions` in a corpus, a figure shows whether counting them helps."""
    examples = Examples(
        acts[0].language,
        encoder,
        acts,
        labels.tolist(),
        lambda share: progress(share * ENCODING_SHARE),
    )
    everyone = np.arange(len(acts))
    steps = iter(np.linspace(ENCODING_SHARE, 1, FOLDS + 3).tolist())

    def leanings(train: np.ndarray, test: np.ndarray) -> np.ndarray:
        """(acts, 1) for the judge alone, or (acts, 2) for it without and with the corpus."""
        progress(next(steps))
        opinions = [Opinion(*row) for row in examples.chances(examples.fit(train), test)]
        columns = [opinions]
        if mentions:
            weights = _category_weights(mentions, labels, train)
            evidence = (Evidence(mentions[row], weights) for row in test)
            columns.append(list(map(weigh, opinions, evidence)))
        return np.array([[1 if one.good > one.bad else -1 for one in each] for each in columns]).T

    figures = [figure("out of the box", labels, leanings(everyone[:0], everyone)[:, 0])]
    refitted = held_out(leanings, _folds(acts, labels))
    for method, column in zip(("refitted", "refitted with corpus"), refitted.T, strict=False):
        figures.append(figure(method, labels, column))
    return examples.fit(everyone), figures


def weigh_categories(
    acts: Sequence[Act],
    labels: np.ndarray,
    mentions: Sequence[Sequence[ActMention]],
    threshold: float,
) -> tuple[dict[str, float], list[Figure]]:
    """The paper's semantic-category weights, and its method with and without them."""

    def majorities(train: np.ndarray, test: np.ndarray) -> np.ndarray:
        weights = _category_weights(mentions, labels, train)
        return np.array([Evidence(mentions[row], weights).majority(threshold) for row in test])

    everyone = np.arange(len(acts))
    return _category_weights(mentions, labels, everyone), [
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


def _category_weights(
    mentions: Sequence[Sequence[ActMention]], labels: np.ndarray, rows: np.ndarray
) -> dict[str, float]:
    return learn_category_weights([mentions[row] for row in rows], labels[rows].tolist())


def _folds(acts: Sequence[Act], labels: np.ndarray) -> np.ndarray:
    return assign_folds(labels, seed=0, folds=FOLDS, groups=np.array([act.gist for act in acts]))
