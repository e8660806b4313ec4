"""Linear models whose leave-one-author-out predictions have a closed form.

The features X and the targets y must be centred. Each model returns its weights, (features,
targets), and for each text the prediction of a model fitted without that text's author, as a
difference from that model's mean.
"""

from collections.abc import Iterator

import numpy as np
from scipy.linalg import eigh

from analysis.core.text.calibration import sigmoid

# Multiples of the features' total variance. The largest shrinks every weight to nearly zero.
PENALTIES = 2.0 ** np.arange(-7, 11)
# The prior favours large penalties, because texts say little about personality.
LOG_PRIOR = -np.abs(np.log2(PENALTIES) - 3.5)
# The prior share of features that matter, and the standard deviation of their correlations.
SLAB_SHARE, SLAB_SD = 0.003, 0.2


def ridge(
    features: np.ndarray, targets: np.ndarray, authors: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Ridge regression (Hoerl and Kennard, 1970), averaged over the penalties lambda.

    With XX' = U diag(d) U', the weights are X'U diag(1 / (d + lambda)) U'y. Each penalty counts
    in proportion to its prior times MSE^(-authors / 2), where MSE is its leave-one-author-out
    mean squared error.
    """
    eigenvalues, basis = _spectrum(features)
    if not len(eigenvalues):
        return np.zeros((features.shape[1], targets.shape[1])), np.zeros(targets.shape)
    penalties = PENALTIES * eigenvalues.sum() / len(features)
    projected = basis.T @ targets
    shrinkage = (eigenvalues / (eigenvalues + penalties[:, None])).astype(basis.dtype)
    errors = left_out_errors(basis, shrinkage, targets, authors)
    evidence = -0.5 * len(np.unique(authors)) * np.log(np.mean(errors**2, axis=1) + 1e-12)
    # Traits of one corpus tend to need like penalties, so each adds the mean evidence of all.
    shared = (evidence - evidence.max(axis=0)).clip(-4).mean(axis=1, keepdims=True)
    log_posterior = evidence + (shared + LOG_PRIOR[:, None])
    posterior = np.exp(log_posterior - log_posterior.max(axis=0))
    posterior /= posterior.sum(axis=0)
    inverse = (1 / (eigenvalues[:, None] + penalties)) @ posterior
    dual = basis @ (projected * inverse).astype(basis.dtype)
    left_out = targets - np.einsum("pnt,pt->nt", errors, posterior)
    return features.T @ dual, left_out - _mean_of_others(targets, authors)


def left_out_errors(
    basis: np.ndarray, shrinkage: np.ndarray, targets: np.ndarray, authors: np.ndarray
) -> np.ndarray:
    """Leave-one-author-out errors, (penalties, texts, targets), without refitting.

    `basis` is U, and `shrinkage` is d / (d + lambda) for each penalty. The hat matrix is
    H = U diag(shrinkage) U' + 1/n. For an author's rows A, with residuals e, the errors are
    (I - H_AA)^-1 e_A. For one row that is e / (1 - h), as in Allen's (1974) PRESS.
    """
    projected = basis.T @ targets
    errors = np.stack([targets - basis @ (share[:, None] * projected) for share in shrinkage])
    for rows in _by_author(authors):
        if rows.shape[1] == 1:
            leverage = shrinkage @ (basis[rows[:, 0]] ** 2).T + 1 / len(basis)
            errors[:, rows[:, 0]] /= np.maximum(1 - leverage, 1e-6)[:, :, None]
            continue
        own = basis[rows]
        for at, share in enumerate(shrinkage):
            hat = (own * share) @ own.transpose(0, 2, 1) + 1 / len(basis)
            errors[at, rows] = np.linalg.solve(np.eye(rows.shape[1]) - hat, errors[at, rows])
    return errors


def spike_and_slab(
    features: np.ndarray, targets: np.ndarray, authors: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Weigh only the few standardised features whose correlation stands out from chance.

    Ridge spreads its weight over thousands of words, and so misses a signal held by a dozen.
    """
    _, author_of, texts_of = np.unique(authors, return_inverse=True, return_counts=True)
    people, others = len(texts_of), (len(features) - texts_of[author_of])[:, None]
    correlations = features.T @ targets / len(features)
    left_out = np.zeros(targets.shape)
    for column, correlation in enumerate(correlations.T):
        # Weaker correlations get almost no weight, whichever author is left out.
        candidates = np.flatnonzero(np.abs(correlation) * np.sqrt(people) > 1.5)
        chosen, target = features[:, candidates], targets[:, column, None]
        own = _author_sums(chosen * target, author_of)
        feature_mean = _mean_of_others(chosen, authors)
        without = (correlation[candidates] * len(features) - own) / others
        without -= feature_mean * _mean_of_others(target, authors)
        left_out[:, column] = ((chosen - feature_mean) * _posterior_mean(without, people)).sum(
            axis=1
        )
    return _posterior_mean(correlations, people), left_out


def _posterior_mean(correlation: np.ndarray, people: int) -> np.ndarray:
    """The posterior mean of a correlation under a spike-and-slab prior.

    The true correlation is N(0, tau²) with a small probability pi, and otherwise 0. The observed
    one, r, has the variance 1/n. With the shrinkage k = tau² / (tau² + 1/n), the mean is

        k r sigmoid(log(pi sqrt(1 - k)) + k n r² / 2)
    """
    shrinkage = SLAB_SD**2 / (SLAB_SD**2 + 1 / people)
    log_odds = np.log(SLAB_SHARE * np.sqrt(1 - shrinkage)) + shrinkage * people * correlation**2 / 2
    return shrinkage * correlation * sigmoid(log_odds)


def _spectrum(features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The non-zero eigenvalues and eigenvectors of the texts' Gram matrix, by the cheaper route."""
    wide = features.shape[1] >= len(features)
    if not features.any():
        return np.zeros(0), features[:, :0]
    gram = features @ features.T if wide else features.T @ features
    eigenvalues, vectors = eigh(gram, driver="evd")
    real = eigenvalues > eigenvalues[-1] * 1e-6
    eigenvalues, vectors = eigenvalues[real], vectors[:, real]
    return eigenvalues, vectors if wide else features @ (vectors / np.sqrt(eigenvalues))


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
