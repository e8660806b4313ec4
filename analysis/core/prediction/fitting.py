"""Fitting the live model's weights, for batches of questions that have equally many options."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from analysis.core.prediction import contrasts
from analysis.core.prediction.regression import Spectrum, regress
from analysis.core.prediction.targets import MISSING, Target

# A question that at least this share answered borrows everyone's cross-products.
NEARLY_EVERYONE = 0.9
FEWEST_TO_FIT = 10
MOST_CELLS_IN_A_BATCH = 4_000_000
MOST_LINK_ROWS = 2000
LINK_STEPS = 4


@dataclass(frozen=True)
class Design:
    values: np.ndarray  # (people, features), centred
    centre: np.ndarray
    spectrum: Spectrum

    @classmethod
    def of(cls, values: np.ndarray) -> Self:
        centre = values.mean(axis=0, dtype=np.float64).astype(np.float32)
        values = values - centre
        return cls(values, centre, Spectrum.of((values.T @ values).astype(float), len(values)))


def softmax(logits: np.ndarray) -> np.ndarray:
    """Probabilities from (..., classes, people)."""
    odds = np.exp(np.maximum(logits - logits.max(axis=-2, keepdims=True), -40))
    return odds / odds.sum(axis=-2, keepdims=True)


def fit_weights(
    values: np.ndarray,
    targets: Sequence[Target],
    labels: Sequence[np.ndarray],
    shares: Sequence[np.ndarray],
) -> list[np.ndarray]:
    """For each target, (classes, features + 1), with the intercept last."""
    weights = [np.zeros((len(each), values.shape[1] + 1), dtype=np.float32) for each in shares]
    batches: dict[tuple[int, int | None], list[int]] = defaultdict(list)
    for index, target in enumerate(targets):
        weights[index][:, -1] = np.log(shares[index])
        answered = np.count_nonzero(labels[index] != MISSING)
        if target.trainable and answered >= FEWEST_TO_FIT:
            alone = None if answered >= NEARLY_EVERYONE * len(values) else index
            batches[len(shares[index]), alone].append(index)
    everyone = Design.of(values) if batches else None
    for (classes, alone), members in batches.items():
        rows = slice(None) if alone is None else labels[alone] != MISSING
        design = everyone if everyone and alone is None else Design.of(values[rows])
        size = max(MOST_CELLS_IN_A_BATCH // (classes * max(len(values), 40 * values.shape[1])), 1)
        for start in range(0, len(members), size):
            batch = members[start : start + size]
            fitted = _fit_batch(
                design,
                np.stack([labels[index][rows] for index in batch]),
                np.stack([shares[index] for index in batch]),
                np.array([targets[index].ordered for index in batch]),
            )
            for index, each in zip(batch, fitted, strict=True):
                weights[index] = each
    return weights


def _fit_batch(
    design: Design, labels: np.ndarray, shares: np.ndarray, ordered: np.ndarray
) -> np.ndarray:
    questions, classes = shares.shape
    people = len(design.values)
    chose = (labels[:, None] == np.arange(classes)[:, None]).astype(np.float32)
    counts = chose.sum(axis=2)
    answered = counts.sum(axis=1)
    sums = (chose.reshape(-1, people) @ design.values).reshape(questions, classes, -1)
    sums -= counts[:, :, None] * (sums.sum(axis=1) / answered[:, None])[:, None]
    scale = np.sqrt(people / answered)[:, None, None]
    scores = np.concatenate(
        [contrasts.along_the_order(shares), contrasts.by_popularity(shares)], axis=1
    )
    typical = np.full(scores.shape[:2], 0.02)
    typical[:, 0], typical[:, 2 : classes - 1] = 0.06, 0.003
    typical *= np.minimum(1, 3 / np.einsum("qck,qk->qc", scores**4, shares))
    coefficients, evidence = regress(
        design.spectrum,
        (scores @ sums * scale).reshape(typical.size, -1),
        np.full(typical.size, people),
        typical.ravel(),
        np.minimum(typical.ravel() * 8, 0.5),
    )
    coefficients = coefficients.reshape(*typical.shape, -1) * scale
    evidence = evidence.reshape(questions, 2, -1).sum(axis=2)
    odds = evidence[:, 0] - evidence[:, 1] + np.where(ordered, 1.5, -2)
    belief = softmax(np.stack([odds, np.zeros_like(odds)])).T
    explained = ((coefficients @ design.spectrum.vectors) ** 2 @ design.spectrum.values) / people
    gains = np.repeat(belief, classes - 1, axis=1) / (1 - np.minimum(explained, 0.9))
    slopes = ((scores * gains[:, :, None]).transpose(0, 2, 1) @ coefficients).astype(np.float32)
    logits = slopes @ design.values[:: -(-people // MOST_LINK_ROWS)].T
    intercepts = np.log(shares).astype(np.float32)
    for _ in range(LINK_STEPS):
        intercepts += np.log(shares / softmax(logits + intercepts[:, :, None]).mean(axis=2))
    return np.concatenate([slopes, (intercepts - slopes @ design.centre)[:, :, None]], axis=2)
