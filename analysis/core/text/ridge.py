"""Linear models whose answers for a left-out author have a closed form.

Features and targets come centred. Each function returns weights (features, targets), and for
each text what the model would have added to the mean, had it not seen that text's author.
"""

from collections.abc import Iterator

import numpy as np
from scipy.linalg import eigh

from analysis.core.text.calibration import sigmoid

# Relative to the features' total variance; the last is as good as no model.
PENALTIES = 2.0 ** np.arange(-7, 11)
# Texts say little about personality, so a small corpus should need evidence to fit closely.
LOG_PRIOR = -np.abs(np.log2(PENALTIES) - 3.5)
# Before any evidence, this share of features is taken to matter, each with about this correlation.
CUE_SHARE, CUE_SIZE = 0.003, 0.2


def ridge(
    features: np.ndarray, targets: np.ndarray, authors: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Ridge regression, averaged over penalties by how well each predicts left-out authors."""
    sizes, basis = _spectrum(features)
    if not len(sizes):
        return np.zeros((features.shape[1], targets.shape[1])), np.zeros(targets.shape)
    penalties = PENALTIES * sizes.sum() / len(features)
    projected = basis.T @ targets
    kept = (sizes / (sizes + penalties[:, None])).astype(basis.dtype)
    errors = left_out_errors(basis, kept, targets, authors)
    fit = -0.5 * len(np.unique(authors)) * np.log(np.mean(errors**2, axis=1) + 1e-12)
    # Traits of one corpus tend to need like penalties, so each also listens to the others.
    fit += (fit - fit.max(axis=0)).clip(-4).mean(axis=1, keepdims=True) + LOG_PRIOR[:, None]
    belief = np.exp(fit - fit.max(axis=0))
    belief /= belief.sum(axis=0)
    dual = basis @ (projected * ((1 / (sizes[:, None] + penalties)) @ belief)).astype(basis.dtype)
    left_out = targets - np.einsum("pnt,pt->nt", errors, belief)
    return features.T @ dual, left_out - _mean_of_others(targets, authors)


def left_out_errors(
    basis: np.ndarray, kept: np.ndarray, targets: np.ndarray, authors: np.ndarray
) -> np.ndarray:
    """(penalties, texts, targets). `kept` is how much of each basis vector a penalty keeps."""
    projected = basis.T @ targets
    errors = np.stack([targets - basis @ (share[:, None] * projected) for share in kept])
    for rows in _by_author(authors):
        if rows.shape[1] == 1:
            leverage = kept @ (basis[rows[:, 0]] ** 2).T + 1 / len(basis)
            errors[:, rows[:, 0]] /= np.maximum(1 - leverage, 1e-6)[:, :, None]
            continue
        own = basis[rows]
        for at, share in enumerate(kept):
            hat = (own * share) @ own.transpose(0, 2, 1) + 1 / len(basis)
            errors[at, rows] = np.linalg.solve(np.eye(rows.shape[1]) - hat, errors[at, rows])
    return errors


def cues(
    features: np.ndarray, targets: np.ndarray, authors: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Weigh only the few standardised features whose correlation stands out from chance.

    Ridge spreads its belief over thousands of words, and so misses a signal held by a dozen.
    """
    _, author_of, texts_of = np.unique(authors, return_inverse=True, return_counts=True)
    people, others = len(texts_of), (len(features) - texts_of[author_of])[:, None]
    correlations = features.T @ targets / len(features)
    left_out = np.zeros(targets.shape)
    for column, correlation in enumerate(correlations.T):
        # The rest are too far from standing out for one author to matter.
        near = np.flatnonzero(np.abs(correlation) * np.sqrt(people) > 1.5)
        chosen, target = features[:, near], targets[:, column, None]
        own = _author_sums(chosen * target, author_of)
        feature_mean = _mean_of_others(chosen, authors)
        without = (correlation[near] * len(features) - own) / others
        without -= feature_mean * _mean_of_others(target, authors)
        left_out[:, column] = ((chosen - feature_mean) * _posterior_mean(without, people)).sum(
            axis=1
        )
    return _posterior_mean(correlations, people), left_out


def _posterior_mean(correlation: np.ndarray, people: int) -> np.ndarray:
    """The posterior mean under a spike-and-slab prior."""
    kept = CUE_SIZE**2 / (CUE_SIZE**2 + 1 / people)
    log_odds = np.log(CUE_SHARE * np.sqrt(1 - kept)) + kept * people * correlation**2 / 2
    return kept * correlation * sigmoid(log_odds)


def _spectrum(features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The non-zero eigenvalues and eigenvectors of the texts' Gram matrix, by the cheaper route."""
    wide = features.shape[1] >= len(features)
    if not features.any():
        return np.zeros(0), features[:, :0]
    sizes, vectors = eigh(features @ features.T if wide else features.T @ features, driver="evd")
    real = sizes > sizes[-1] * 1e-6
    sizes, vectors = sizes[real], vectors[:, real]
    return sizes, vectors if wide else features @ (vectors / np.sqrt(sizes))


def _by_author(authors: np.ndarray) -> Iterator[np.ndarray]:
    """Row numbers as (authors, texts), once for each number of texts that authors have."""
    order = np.argsort(authors, kind="stable")
    _, starts, counts = np.unique(authors[order], return_index=True, return_counts=True)
    for count in np.unique(counts):
        yield order[starts[counts == count, None] + np.arange(count)]


def _author_sums(values: np.ndarray, authors: np.ndarray) -> np.ndarray:
    sums = np.empty_like(values)
    for rows in _by_author(authors):
        sums[rows] = values[rows].sum(axis=1, keepdims=True)
    return sums


def _mean_of_others(centred: np.ndarray, authors: np.ndarray) -> np.ndarray:
    own_texts = _author_sums(np.ones((len(centred), 1), dtype=centred.dtype), authors)
    return -_author_sums(centred, authors) / (len(centred) - own_texts)
