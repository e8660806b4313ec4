"""One fold's rows, made ready by steps that are fitted on its training rows alone."""

from dataclasses import dataclass

import numpy as np

from analysis.core.grid.settings import TOP_ITEMS


@dataclass(frozen=True)
class Fold:
    train: np.ndarray  # float32 (rows, items), with nothing missing
    labels: np.ndarray  # of the training rows, as indices into `classes`
    classes: np.ndarray  # those that occur among the training rows
    test: np.ndarray

    @classmethod
    def of(cls, train: np.ndarray, labels: np.ndarray, test: np.ndarray) -> "Fold":
        classes, indices = np.unique(labels, return_inverse=True)
        train, test = (np.array(rows, dtype=np.float32, order="C") for rows in (train, test))
        return cls(train, indices, classes, test)


def prepare(train: np.ndarray, labels: np.ndarray, test: np.ndarray) -> Fold:
    """Fill gaps with the median, keep the top items by ANOVA F, and scale them to 0..1.

    Centring is left out on purpose: the paper's quadratic kernel cannot tell x from -x.
    """
    gaps, test_gaps = np.isnan(train), np.isnan(test)
    if gaps.any() or test_gaps.any():
        medians = _medians(train, gaps)
        train, test = np.where(gaps, medians, train), np.where(test_gaps, medians, test)
    kept = np.sort(np.argsort(_eta_squared(train, labels), kind="stable")[-TOP_ITEMS:])
    train, test = train[:, kept], test[:, kept]
    low = train.min(axis=0)
    span = train.max(axis=0) - low
    span[span == 0] = 1
    return Fold.of((train - low) / span, labels, (test - low) / span)


def _medians(rows: np.ndarray, gaps: np.ndarray) -> np.ndarray:
    """Per column, and 0 where nobody answered. np.nanmedian is ten times slower on few rows."""
    ordered = np.sort(rows, axis=0)  # NaN goes last
    answered, columns = len(rows) - gaps.sum(axis=0), np.arange(rows.shape[1])
    middle = ordered[(answered - 1) // 2, columns] + ordered[answered // 2, columns]
    return np.nan_to_num(middle / 2)


def _eta_squared(rows: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Each item's SS_between / SS_total, which ranks the items as ANOVA F does."""
    centred = rows - rows.mean(axis=0, dtype=np.float64)
    members = (labels == np.unique(labels)[:, None]).astype(np.float64)
    between = ((members @ centred) ** 2 / members.sum(axis=1, keepdims=True)).sum(axis=0)
    total = np.einsum("ij,ij->j", centred, centred)
    return np.divide(between, total, out=np.full(len(total), -1.0), where=total > 0)
