"""Fitting the live model's weights, for batches of questions that have equally many options.

A question's answers are regressed twice: as contrasts along the order of its options, and as
contrasts that ignore it. The evidence for each decides how the two are blended.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from analysis.core.prediction import contrasts, link
from analysis.core.prediction.features import STYLES
from analysis.core.prediction.regression import Spectrum, regress
from analysis.core.prediction.targets import MISSING, Target

# A question that at least this share answered borrows everyone's cross-products.
NEARLY_EVERYONE = 0.9
FEWEST_TO_FIT = 10
MOST_CELLS_IN_A_BATCH = 4_000_000
MOST_LINK_ROWS = 1000
SWEEPS = 2
# The log odds, before any answer is seen, that a question's options have a useful order.
ORDER_IF_DECLARED, ORDER_IF_NOT = 1.5, -2.0
# A contrast that singles out few people can explain less: beyond this kurtosis its priors shrink.
USUAL_KURTOSIS = 2.5


@dataclass(frozen=True)
class Block:
    """Features that share a prior, and the strength that is typical of each kind of contrast."""

    columns: slice
    direction: float
    ends_or_middle: float
    finer: float
    unordered: float

    def typical(self, classes: int) -> np.ndarray:
        along = [self.direction, self.ends_or_middle, *[self.finer] * classes]
        return np.array([along[: classes - 1], [self.unordered] * (classes - 1)])


BLOCKS = (
    Block(slice(-len(STYLES), None), 0.002, 0.05, 0.01, 0.002),
    Block(slice(0, -len(STYLES)), 0.1, 0.004, 0.0015, 0.02),
)


@dataclass(frozen=True)
class Design:
    values: np.ndarray  # (people, features), centred
    centre: np.ndarray
    gram: np.ndarray
    spectra: list[tuple[Block, Spectrum]]

    @classmethod
    def of(cls, values: np.ndarray) -> Self:
        centre = values.mean(axis=0, dtype=np.float64).astype(np.float32)
        values = values - centre
        gram = values.T @ values
        parts = [(block, gram[block.columns, block.columns]) for block in BLOCKS]
        spectra = [(block, Spectrum.of(part, len(values))) for block, part in parts if part.any()]
        return cls(values, centre, gram, spectra)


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
    # From here on the axes are (questions, with or without order, contrasts, ...).
    scores = np.stack([contrasts.along_the_order(shares), contrasts.by_popularity(shares)], axis=1)
    scores, shares = scores.astype(np.float32), shares.astype(np.float32)
    sums, answered = _class_sums(design.values, labels, classes)
    # Stands in for the cross-products of just those who answered.
    scale = np.sqrt(len(design.values) / answered)[:, None, None, None]
    kurtosis = np.vecdot(scores**4, shares[:, None, None])
    coefficients, evidence = _regress_in_blocks(
        design, scores @ sums[:, None] * scale, np.minimum(1, USUAL_KURTOSIS / kurtosis)
    )
    coefficients *= scale
    evidence[:, 0] += np.where(ordered, ORDER_IF_DECLARED, ORDER_IF_NOT)
    beliefs = link.softmax(evidence[:, :, None])

    sample = design.values[:: -(-len(design.values) // MOST_LINK_ROWS)]
    sample = (sample - sample.mean(axis=0)).T
    gains = link.gains(
        scores.reshape(2 * questions, classes - 1, classes),
        (coefficients.reshape(-1, len(sample)) @ sample).reshape(2 * questions, classes - 1, -1),
        np.repeat(shares, 2, axis=0),
    )
    pulls = scores * (beliefs * gains.reshape(questions, 2, -1))[..., None]
    slopes = (pulls.swapaxes(2, 3) @ coefficients).sum(axis=1)
    intercepts = link.intercepts(slopes @ sample, shares) - slopes @ design.centre
    return np.concatenate([slopes, intercepts[:, :, None]], axis=2)


def _class_sums(
    values: np.ndarray, labels: np.ndarray, classes: int
) -> tuple[np.ndarray, np.ndarray]:
    """(questions, classes, features), centred on those who answered, and how many did."""
    chose = (labels[:, None] == np.arange(classes, dtype=labels.dtype)[:, None]).astype(np.float32)
    counts = chose.sum(axis=2)
    answered = counts.sum(axis=1)
    sums = (chose.reshape(-1, len(values)) @ values).reshape(len(labels), classes, -1)
    sums -= counts[:, :, None] * (sums.sum(axis=1) / answered[:, None])[:, None]
    return sums, answered


def _regress_in_blocks(
    design: Design, sums: np.ndarray, caution: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Fit each block in turn to what the others leave. Also gives each family's log evidence."""
    shape, people = sums.shape, len(design.values)
    sums = sums.reshape(caution.size, -1)
    coefficients, evidence = np.zeros_like(sums), np.zeros(len(sums), dtype=np.float32)
    for sweep in range(SWEEPS):
        for block, spectrum in design.spectra:
            coefficients[:, block.columns] = 0
            left = sums - coefficients @ design.gram
            squares = np.maximum(people - np.vecdot(coefficients, sums + left), 0.05 * people)
            typical = (block.typical(shape[2] + 1) * caution).ravel()
            fitted, gained = regress(spectrum, left[:, block.columns], squares, typical)
            coefficients[:, block.columns] = fitted
            if sweep == 0:
                evidence += gained
    return coefficients.reshape(shape), evidence.reshape(caution.shape).sum(axis=2)
