"""Fitting the live model's weights, for batches of questions that have equally many options.

The model is a multinomial logit, P(class k | x) = softmax_k(a + W x). It is fitted through linear
regressions, which have closed forms, and not by maximising its likelihood:

1. The K classes are coded as K - 1 contrasts with scores S (`contrasts`). There are two codings:
   one follows the order of the options, and the other ignores it.
2. Each contrast is regressed on the features, which gives coefficients B (`regression`).
3. Each contrast gets a gain g, which converts its regressed score to log odds (`link`).
4. The codings are averaged by their posterior probabilities p: W = sum(p S' diag(g) B).
5. The intercepts a make the mean probabilities equal the answer shares (`link`).
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from analysis.core.prediction import contrasts, link
from analysis.core.prediction.regression import Spectrum, regress
from analysis.core.prediction.targets import MISSING, Target

# If at least this share answered a question, everyone's X'X stands in for that of those who did.
MOST_PEOPLE = 0.7
FEWEST_TO_FIT = 10
MOST_CELLS_IN_A_BATCH = 4_000_000
MOST_LINK_ROWS = 1000
SWEEPS = 2
# The log odds, before any answer is seen, that a question's options have a useful order.
ORDER_IF_DECLARED, ORDER_IF_NOT = 1.5, -2.0
# A contrast that sets only a few people apart has a high kurtosis and is harder to predict. Above
# this kurtosis, its typical strength is scaled down.
USUAL_KURTOSIS = 2.5


@dataclass(frozen=True)
class Block:
    """A kind of feature, with the typical signal-to-noise ratio of each contrast."""

    linear: float
    quadratic: float
    higher_order: float
    unordered: float

    def typical(self, classes: int) -> np.ndarray:
        """(2, contrasts): the strengths for the ordered coding, then for the unordered one."""
        along = [self.linear, self.quadratic, *[self.higher_order] * classes]
        return np.array([along[: classes - 1], [self.unordered] * (classes - 1)])


BACKGROUND = Block(0.03, 0.003, 0.001, 0.02)
HABITS = Block(0.002, 0.05, 0.01, 0.002)
CONTENT = Block(0.1, 0.004, 0.0015, 0.02)
# Each is (people, columns). A model's weights follow the blocks in the order given.
Columns = Mapping[Block, np.ndarray]


@dataclass(frozen=True)
class BlockOfDesign:
    block: Block
    columns: slice
    spectrum: Spectrum
    # The rest of X, and its cross-products with this block.
    others: np.ndarray
    cross_products: np.ndarray


@dataclass(frozen=True)
class DesignMatrix:
    """The design matrix X, with the eigendecomposition of each block of it."""

    values: np.ndarray  # (people, features), centred
    centre: np.ndarray
    # In the order of fitting, so that the content gets what the others leave.
    parts: list[BlockOfDesign]

    @classmethod
    def of(cls, columns: Columns, rows: np.ndarray | slice) -> Self:
        values = np.concatenate([each[rows] for each in columns.values()], axis=1)
        centre = values.mean(axis=0, dtype=np.float64).astype(np.float32)
        values -= centre
        parts, start = {}, 0
        for block, each in columns.items():
            own = slice(start, start := start + each.shape[1])
            if (x := values[:, own]).any():
                others = np.delete(np.arange(values.shape[1]), own)
                parts[block] = BlockOfDesign(
                    block, own, Spectrum.of(x), others, values[:, others].T @ x
                )
        return cls(values, centre, [parts[b] for b in (BACKGROUND, HABITS, CONTENT) if b in parts])


def by_who_answered(
    answered: Mapping[int, np.ndarray],
) -> list[tuple[np.ndarray | slice, list[int]]]:
    """Group the questions that can share X'X: the rows to compute it on, and their indices."""
    groups: dict[bytes, list[int]] = defaultdict(list)
    for index, rows in answered.items():
        groups[b"" if rows.mean() >= MOST_PEOPLE else rows.tobytes()].append(index)
    return [(answered[group[0]] if own else slice(None), group) for own, group in groups.items()]


def fit_weights(
    columns: Columns,
    targets: Sequence[Target],
    labels: Sequence[np.ndarray],
    shares: Sequence[np.ndarray],
) -> list[np.ndarray]:
    """For each target, (classes, features + 1), with the intercept last."""
    features = sum(each.shape[1] for each in columns.values())
    weights = [np.zeros((len(each), features + 1), dtype=np.float32) for each in shares]
    answered = {}
    for index, target in enumerate(targets):
        weights[index][:, -1] = np.log(shares[index])
        given = labels[index] != MISSING
        if features and target.trainable and np.count_nonzero(given) >= FEWEST_TO_FIT:
            answered[index] = given
    for rows, members in by_who_answered(answered):
        design = DesignMatrix.of(columns, rows)
        for batch in _batches(members, shares, max(len(design.values), 10 * features)):
            fitted = _fit_batch(
                design,
                np.stack([labels[index][rows] for index in batch]),
                np.stack([shares[index] for index in batch]),
                np.array([targets[index].ordered for index in batch]),
            )
            for index, each in zip(batch, fitted, strict=True):
                weights[index] = each
    return weights


def _batches(members: list[int], shares: Sequence[np.ndarray], cells: int) -> Iterator[list[int]]:
    """Questions with equally many classes, each of which takes this many cells of memory."""
    for classes in {len(shares[index]) for index in members}:
        alike = [index for index in members if len(shares[index]) == classes]
        size = max(MOST_CELLS_IN_A_BATCH // (classes * cells), 1)
        yield from (alike[start : start + size] for start in range(0, len(alike), size))


def _fit_batch(
    design: DesignMatrix, labels: np.ndarray, shares: np.ndarray, ordered: np.ndarray
) -> np.ndarray:
    """Steps 1 to 5 above. `labels` is (questions, people), and `shares` (questions, classes)."""
    questions, classes = shares.shape
    # From here on the axes are (questions, codings, contrasts, ...).
    scores = np.stack(
        [contrasts.ordered_contrasts(shares), contrasts.unordered_contrasts(shares)], axis=1
    )
    scores, shares = scores.astype(np.float32), shares.astype(np.float32)
    sums, answered = _class_sums(design.values, labels, classes)
    # Corrects for using everyone's X'X where only some of them answered.
    scale = np.sqrt(len(design.values) / answered)[:, None, None, None]
    kurtosis = np.vecdot(scores**4, shares[:, None, None])
    coefficients, log_evidence = regress_in_blocks(
        design, scores @ sums[:, None] * scale, np.minimum(1, USUAL_KURTOSIS / kurtosis)
    )
    coefficients *= scale
    log_evidence[:, 0] += np.where(ordered, ORDER_IF_DECLARED, ORDER_IF_NOT)
    posterior = link.softmax(log_evidence[:, :, None])

    # The link is fitted on evenly spaced rows, at most MOST_LINK_ROWS of them.
    sample = design.values[:: -(-len(design.values) // MOST_LINK_ROWS)]
    sample = (sample - sample.mean(axis=0)).T
    gains = link.gains(
        scores.reshape(2 * questions, classes - 1, classes),
        (coefficients.reshape(-1, len(sample)) @ sample).reshape(2 * questions, classes - 1, -1),
        np.repeat(shares, 2, axis=0),
    )
    weighted_scores = scores * (posterior * gains.reshape(questions, 2, -1))[..., None]
    slopes = (weighted_scores.swapaxes(2, 3) @ coefficients).sum(axis=1)
    intercepts = link.intercepts(slopes @ sample, shares) - slopes @ design.centre
    return np.concatenate([slopes, intercepts[:, :, None]], axis=2)


def _class_sums(
    values: np.ndarray, labels: np.ndarray, classes: int
) -> tuple[np.ndarray, np.ndarray]:
    """Centred feature sums by class, (questions, classes, features), and how many answered."""
    chose = (labels[:, None] == np.arange(classes, dtype=labels.dtype)[:, None]).astype(np.float32)
    counts = chose.sum(axis=2)
    answered = counts.sum(axis=1)
    sums = (chose.reshape(-1, len(values)) @ values).reshape(len(labels), classes, -1)
    sums -= counts[:, :, None] * (sums.sum(axis=1) / answered[:, None])[:, None]
    return sums, answered


def regress_in_blocks(
    design: DesignMatrix, xty: np.ndarray, strength_factor: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Backfitting: regress on each block in turn, with the other blocks' residuals as the outcome.

    The residual e = y - X w is never formed. A block's X'e is its X'y less its cross-products with
    the others times their w, and e'e = y'y - w'(X'y + X'e) is kept up to date from those.
    Contrasts have variance 1, so y'y is the number of people. A number is one ordered contrast.
    Returns the coefficients, and each coding's log Bayes factor from the first sweep.
    """
    shape, people = xty.shape, len(design.values)
    xty = xty.reshape(strength_factor.size, -1)
    coefficients, log_evidence = np.zeros_like(xty), np.zeros(len(xty), dtype=np.float32)
    residual_yty = np.full(len(xty), people, dtype=np.float32)
    # w'X'Xw for each block by itself.
    fitted_squares = np.zeros((len(design.parts), len(xty)), dtype=np.float32)
    for sweep in range(SWEEPS if len(design.parts) > 1 else 1):
        for part, squares in zip(design.parts, fitted_squares, strict=True):
            own_xty = xty[:, part.columns] - coefficients[:, part.others] @ part.cross_products
            residual_yty += 2 * np.vecdot(coefficients[:, part.columns], own_xty) - squares
            typical = (part.block.typical(shape[2] + 1)[: shape[1]] * strength_factor).ravel()
            fitted, log_bayes_factor = regress(
                part.spectrum, own_xty, np.maximum(residual_yty, 0.05 * people), typical
            )
            coefficients[:, part.columns] = fitted
            squares[:] = (fitted @ part.spectrum.eigenvectors) ** 2 @ part.spectrum.eigenvalues
            residual_yty -= 2 * np.vecdot(fitted, own_xty) - squares
            if sweep == 0:
                log_evidence += log_bayes_factor
    return coefficients.reshape(shape), log_evidence.reshape(strength_factor.shape).sum(axis=2)
