"""Contrast coding: turning a choice among options into numbers that can be regressed.

Each function takes answer shares p, (questions, options), and returns scores S, (questions,
options - 1, options). Over the people who answered, the scores have mean 0, variance 1 and no
correlation with each other: S p = 0 and S diag(p) S' = I.
"""

from functools import cache

import numpy as np


def ordered_contrasts(shares: np.ndarray) -> np.ndarray:
    """A linear and a quadratic trend over the options, then cosines of rising frequency.

    >>> ordered_contrasts(np.array([[0.5, 0.5]])).round(2).tolist()
    [[[-1.0, 1.0]]]
    """
    return _orthonormal(_trends(shares.shape[1]), shares)


@cache
def _trends(options: int) -> np.ndarray:
    places = np.linspace(-1, 1, options)
    waves = np.cos(np.outer(np.arange(options) + 0.5, np.arange(options)) * np.pi / options)
    waves[:, 1:3] = np.stack([places, places**2], axis=1)[:, : options - 1]
    return waves


def unordered_contrasts(shares: np.ndarray) -> np.ndarray:
    """Helmert contrasts by frequency: each answer against all those that are rarer.

    >>> unordered_contrasts(np.array([[0.25, 0.5, 0.25]])).round(2).tolist()
    [[[-1.0, 1.0, -1.0], [1.41, 0.0, -1.41]]]
    """
    rank = np.argsort(np.argsort(-shares, axis=1, kind="stable"), axis=1)[:, None]
    contrast = np.arange(shares.shape[1] - 1)[:, None]
    is_own, is_rarer = rank == contrast, rank > contrast
    own, rarer = is_own @ shares[:, :, None], is_rarer @ shares[:, :, None]
    return (is_own * rarer - is_rarer * own) / np.sqrt(own * rarer * (own + rarer))


def _orthonormal(columns: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Gram-Schmidt weighted by the shares, through QR. The constant first column is dropped."""
    roots = np.sqrt(shares)[:, :, None]
    q, r = np.linalg.qr(columns * roots)
    signs = np.sign(np.diagonal(r, axis1=1, axis2=2))[:, None, :]
    return (q * signs / roots).transpose(0, 2, 1)[:, 1:]
