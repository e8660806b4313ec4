"""Ways to turn a choice among options into numbers that can be regressed on.

Each function takes answer shares, (questions, options), and gives (questions, options - 1,
options): scores for the options that have mean 0, variance 1 and no correlation with each other.
"""

import numpy as np


def along_the_order(shares: np.ndarray) -> np.ndarray:
    """Low against high, then the ends against the middle, then ever finer waves.

    >>> along_the_order(np.array([[0.5, 0.5]])).round(2).tolist()
    [[[-1.0, 1.0]]]
    """
    options = shares.shape[1]
    places = np.linspace(-1, 1, options)
    waves = np.cos(np.outer(np.arange(options) + 0.5, np.arange(options)) * np.pi / options)
    waves[:, 1:3] = np.stack([places, places**2], axis=1)[:, : options - 1]
    return _orthonormal(np.broadcast_to(waves, (len(shares), options, options)), shares)


def by_popularity(shares: np.ndarray) -> np.ndarray:
    """The commonest answer against the rest, then the next against what is left, and so on."""
    rank = np.argsort(np.argsort(-shares, axis=1, kind="stable"), axis=1)
    columns = rank[:, :, None] == np.arange(-1, shares.shape[1] - 1)
    columns[:, :, 0] = True
    return _orthonormal(columns, shares)


def _orthonormal(columns: np.ndarray, shares: np.ndarray) -> np.ndarray:
    roots = np.sqrt(shares)[:, :, None]
    basis, triangle = np.linalg.qr(columns * roots)
    signs = np.sign(np.diagonal(triangle, axis1=1, axis2=2))[:, None, :]
    return (basis * signs / roots).transpose(0, 2, 1)[:, 1:]
