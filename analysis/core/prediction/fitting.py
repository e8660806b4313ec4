"""Regressing many outcomes on blocks of features: background, habits and content."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from analysis.core.prediction.regression import Spectrum, regress

# If at least this share answered a question, everyone's X'X stands in for that of those who did.
MOST_PEOPLE = 0.7
MOST_LINK_ROWS = 1000
SWEEPS = 2
# The kinds of contrast. A number is a linear one.
LINEAR, QUADRATIC, HIGHER_ORDER, UNORDERED = range(4)


@dataclass(frozen=True)
class Block:
    """A kind of feature, with the typical signal-to-noise ratio of each kind of contrast."""

    linear: float
    quadratic: float
    higher_order: float
    unordered: float

    def typical(self, kinds: np.ndarray) -> np.ndarray:
        return np.array([self.linear, self.quadratic, self.higher_order, self.unordered])[kinds]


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

    @cached_property
    def sample(self) -> np.ndarray:
        """(features, people), centred: evenly spaced rows, on which the link is fitted."""
        rows = self.values[:: -(-len(self.values) // MOST_LINK_ROWS)]
        return np.ascontiguousarray((rows - rows.mean(axis=0)).T)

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
        is_most = np.count_nonzero(rows) / len(rows) >= MOST_PEOPLE
        groups[b"" if is_most else rows.tobytes()].append(index)
    return [(answered[group[0]] if own else slice(None), group) for own, group in groups.items()]


def regress_in_blocks(
    design: DesignMatrix, xty: np.ndarray, kinds: np.ndarray, strength_factor: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Backfitting: regress on each block in turn, with the other blocks' residuals as the outcome.

    The residual e = y - X w is never formed. A block's X'e is its X'y less its cross-products with
    the others times their w, and e'e = y'y - w'(X'y + X'e) is kept up to date from those.
    Each row of `xty` is a contrast. They have variance 1, so y'y is the number of people.
    Returns the coefficients, and each contrast's log Bayes factor from the first sweep.
    """
    people = len(design.values)
    coefficients, log_evidence = np.zeros_like(xty), np.zeros(len(xty), dtype=np.float32)
    residual_yty = np.full(len(xty), people, dtype=np.float32)
    # w'X'Xw for each block by itself.
    fitted_squares = np.zeros((len(design.parts), len(xty)), dtype=np.float32)
    for sweep in range(SWEEPS if len(design.parts) > 1 else 1):
        for part, squares in zip(design.parts, fitted_squares, strict=True):
            own_xty = xty[:, part.columns] - coefficients[:, part.others] @ part.cross_products
            residual_yty += 2 * np.vecdot(coefficients[:, part.columns], own_xty) - squares
            typical = part.block.typical(kinds) * strength_factor
            fitted, log_bayes_factor = regress(
                part.spectrum, own_xty, np.maximum(residual_yty, 0.05 * people), typical
            )
            coefficients[:, part.columns] = fitted
            squares[:] = (fitted @ part.spectrum.eigenvectors) ** 2 @ part.spectrum.eigenvalues
            residual_yty -= 2 * np.vecdot(fitted, own_xty) - squares
            if sweep == 0:
                log_evidence += log_bayes_factor
    return coefficients, log_evidence
