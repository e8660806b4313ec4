"""Least squares with robust errors, and logistic regression.

`design` is (people, terms), and its first column is the intercept. Fits are made on standardised
columns, so that a variable's unit cannot cost precision, and are then put back in raw units.
"""

import math
from dataclasses import dataclass

import numpy as np
import scipy  # Its `optimize` is large, and loads on first use.
from scipy import special

from analysis.core.evaluation import held_out
from analysis.core.inference.results import UPPER_TAIL, figure, p_clause

ROUNDING = 1e-9
# A logit beyond this is a sign of separation, which is then tested exactly.
EXTREME_LOGIT = 9
# Keeps a training fold's fit finite, if it is separated or lacks a category.
FOLD_PENALTY = 1e-4


@dataclass(frozen=True)
class Estimate:
    value: float
    se: float
    low: float
    high: float
    p: float


@dataclass(frozen=True)
class Significance:
    """An F test, or a chi-square test if `df2` is infinite."""

    statistic: float
    df1: float
    df2: float
    p: float

    @property
    def degrees(self) -> str:
        known = (df for df in (self.df1, self.df2) if math.isfinite(df))
        return ", ".join(f"{df:.2f}".removesuffix(".00") for df in known)

    @property
    def clause(self) -> str:
        """
        >>> Significance(4.5, 2, 97.26, 0.0134).clause
        'F(2, 97.26) = 4.50, p = .013'
        """
        name = "F" if math.isfinite(self.df2) else "χ²"
        return f"{name}({self.degrees}) = {figure(self.statistic)}, {p_clause(self.p)}"


@dataclass(frozen=True)
class Fit:
    coefficients: np.ndarray
    covariance: np.ndarray
    # For t. Infinite where estimates are tested with z.
    df: float
    # The residual sum of squares, or the deviance.
    loss: float
    # (people, terms): how the coefficients depend on each person whom the model fits exactly.
    # Such a person leaves no residual, so whatever depends on them has no robust error.
    lone_influence: np.ndarray

    def estimate(self, weights: np.ndarray) -> Estimate:
        """Of the sum of the coefficients with these weights, such as a simple slope."""
        value = float(weights @ self.coefficients)
        se = math.sqrt(max(weights @ self.covariance @ weights, 0)) or math.nan
        if self.rests_on_one_person(weights):
            se = math.nan
        margin = float(special.stdtrit(self.df, UPPER_TAIL)) * se
        p = 2 * float(special.stdtr(self.df, -abs(value / se)))
        return Estimate(value, se, value - margin, value + margin, p)

    def rests_on_one_person(self, weights: np.ndarray) -> bool:
        if not len(self.lone_influence):
            return False
        usual = math.sqrt(max(weights @ self.covariance @ weights, 0) * self.df / self.loss)
        return bool((np.abs(self.lone_influence @ weights) > 1e-6 * usual).any())


def standardised(design: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Z, and the matrix T for which Z = design T."""
    means, sds = design.mean(axis=0), design.std(axis=0)
    means[0], sds[sds == 0] = 0, 1
    transform = np.diag(1 / sds)
    transform[0] -= means / sds
    return (design - means) / sds, transform


def least_squares(design: np.ndarray, y: np.ndarray) -> Fit:
    """With HC3 errors (MacKinnon and White, 1985), as R's `sandwich::vcovHC`:

    cov(b) = (X'X)⁻¹ X' diag(e² / (1 - h)²) X (X'X)⁻¹, for residuals e and leverages h.
    """
    z, transform = standardised(design)
    q, r = np.linalg.qr(z)
    influence = q @ (transform @ np.linalg.inv(r)).T
    residuals, room = y - q @ (q.T @ y), 1 - (q**2).sum(axis=1)
    is_lone = room < ROUNDING
    scores = influence * (residuals / np.where(is_lone, np.inf, room))[:, None]
    df, loss = len(y) - design.shape[1], float(residuals @ residuals)
    return Fit(y @ influence, scores.T @ scores, df, loss, influence[is_lone])


def logistic(design: np.ndarray, y: np.ndarray) -> Fit | None:
    """Maximum likelihood, as R's `glm`: cov(b) = (X' diag(p (1 - p)) X)⁻¹. None if separated."""
    z, transform = standardised(design)
    weights = _maximise_likelihood(z, y)
    logits = z @ weights
    if np.abs(logits).max() > EXTREME_LOGIT and is_separated(z, y):
        return None
    covariance = transform @ np.linalg.inv(_information(z, logits)) @ transform.T
    return Fit(transform @ weights, covariance, math.inf, deviance(y, logits), design[:0])


def deviance(y: np.ndarray, logits: np.ndarray) -> float:
    """-2 log-likelihood."""
    return 2 * float(np.logaddexp(0, np.where(y == 1, -logits, logits)).sum())


def is_separated(z: np.ndarray, y: np.ndarray) -> bool:
    """Whether some b ≠ 0 has (2y - 1) x'b ≥ 0 for everyone, by linear programming (Konis, 2007)."""
    signed = np.unique(z * (2 * y - 1)[:, None], axis=0)
    found = scipy.optimize.linprog(
        -signed.sum(axis=0), A_ub=-signed, b_ub=np.zeros(len(signed)), bounds=(-1, 1)
    )
    return bool(found.success and -found.fun > 1e-6)


def wald_test(fit: Fit, terms: range) -> Significance:
    """F = b' cov(b)⁻¹ b / q, that these q coefficients are zero, from the fit's own errors."""
    units = np.eye(len(fit.coefficients))
    tested = [term for term in terms if not math.isnan(fit.estimate(units[term]).se)]
    if not tested:
        return Significance(math.nan, 0, fit.df, math.nan)
    covariance = fit.covariance[np.ix_(tested, tested)]
    se = np.sqrt(covariance.diagonal())
    t = fit.coefficients[tested] / se
    f = float(t @ np.linalg.pinv(covariance / np.outer(se, se), hermitian=True) @ t) / len(tested)
    return Significance(f, len(tested), fit.df, float(special.fdtrc(len(tested), fit.df, f)))


def likelihood_ratio_test(deviance_drop: float, df: int) -> Significance:
    drop = max(deviance_drop, 0)
    return Significance(drop, df, math.inf, float(special.chdtrc(df, drop)))


def held_out_loss(design: np.ndarray, y: np.ndarray, folds: np.ndarray, is_logistic: bool) -> float:
    """The squared error or deviance, with each person predicted by a fit to the other folds."""
    # Standardising changes no prediction, so it can be done once.
    z, _ = standardised(design)

    def fit_predict(train: np.ndarray, test: np.ndarray) -> np.ndarray:
        known = z[train]
        if is_logistic:
            return z[test] @ _maximise_likelihood(known, y[train], FOLD_PENALTY)
        return z[test] @ np.linalg.lstsq(known.T @ known, y[train] @ known, rcond=1e-12)[0]

    predicted = held_out(fit_predict, folds)
    return deviance(y, predicted) if is_logistic else float(((y - predicted) ** 2).sum())


def first_redundant(design: np.ndarray) -> tuple[int, list[int]] | None:
    """The first column that earlier ones add up to, and those of them that are no intercept."""
    z, _ = standardised(design)
    r = np.asarray(np.linalg.qr(z, mode="r"))
    if not len(redundant := np.flatnonzero(np.abs(r.diagonal()) < 1e-7 * math.sqrt(len(z)))):
        return None
    at = int(redundant[0])
    weights = np.linalg.solve(r[:at, :at], r[:at, at])
    return at, [earlier for earlier in range(1, at) if abs(weights[earlier]) > 1e-6]


def variance_inflation(design: np.ndarray) -> np.ndarray:
    """1 / (1 - R²) of each column on the others. The intercept's is 1."""
    z, _ = standardised(design)
    return np.linalg.inv(z.T @ z / len(z)).diagonal()


def _information(z: np.ndarray, logits: np.ndarray) -> np.ndarray:
    return (z.T * (special.expit(logits) * special.expit(-logits))) @ z


def _maximise_likelihood(z: np.ndarray, y: np.ndarray, penalty: float = 0) -> np.ndarray:
    return scipy.optimize.minimize(
        lambda b: deviance(y, z @ b) / 2 + penalty * (b @ b) / 2,
        np.zeros(z.shape[1]),
        jac=lambda b: (special.expit(z @ b) - y) @ z + penalty * b,
        hess=lambda b: _information(z, z @ b) + penalty * np.eye(len(b)),
        method="trust-exact",
        options={"gtol": 1e-8, "maxiter": 60},
    ).x
