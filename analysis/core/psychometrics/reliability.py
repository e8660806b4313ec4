"""How consistently a scale's items measure one thing. NaN means "not computable"."""

from dataclasses import dataclass

import numpy as np

from analysis.core.psychometrics.factors import extract_factors
from surveys.core.covariances import NO_VARIANCE, Moments, pairwise_moments

MIN_PEOPLE = 3
# An item is called wrongly keyed only if, once reversed, it would clearly belong to its scale.
WRONG_KEY_CORRELATION = 0.1
WRONG_KEY_STANDARD_ERRORS = 3


@dataclass(frozen=True)
class Reliability:
    n: int
    alpha: float
    alpha_low: float
    alpha_high: float
    omega: float
    # One value per item.
    means: np.ndarray
    sds: np.ndarray
    item_rest: np.ndarray
    alpha_if_dropped: np.ndarray
    wrong_key: np.ndarray


def alpha(keyed_points: np.ndarray) -> float:
    """Cronbach's (1951) alpha, from pairwise covariances.

    For k items, alpha = k / (k - 1) (1 - sum of the items' variances / variance of their total).

    >>> round(alpha(np.array([[1.0, 2], [2, 2], [3, 5], [4, 4]])), 3)
    0.867
    """
    return _alpha(_covariance(pairwise_moments(keyed_points)))


def reliability(keyed_points: np.ndarray) -> Reliability:
    """`n` counts the people who answered at least two of the items."""
    items = keyed_points.shape[1]
    n = int(np.count_nonzero(items - np.isnan(keyed_points).sum(axis=1) >= min(items, 2)))
    moments = pairwise_moments(keyed_points)
    covariance = _covariance(moments)
    estimate = _alpha(covariance)
    low, high = feldt_interval(estimate, n, items)
    return Reliability(
        n=n,
        alpha=estimate,
        alpha_low=low,
        alpha_high=high,
        omega=_omega(moments) if np.isfinite(estimate) else np.nan,
        means=moments.means,
        sds=np.sqrt(np.maximum(moments.covariance.diagonal(), 0)),
        item_rest=_item_rest(covariance),
        alpha_if_dropped=_alpha_if_dropped(covariance),
        wrong_key=_wrongly_keyed(moments, covariance),
    )


def feldt_interval(estimate: float, people: int, items: int) -> tuple[float, float]:
    """A 95% interval for alpha (Feldt, 1965).

    For n people and k items, the limits are 1 - (1 - alpha) F, where F is the 97.5th or the 2.5th
    percentile of the F distribution with n - 1 and (n - 1)(k - 1) degrees of freedom.
    """
    from scipy.special import fdtri  # Slow to import, and participants' pages need only `alpha`.

    if np.isnan(estimate):
        return np.nan, np.nan
    low, high = 1 - (1 - estimate) * fdtri(people - 1, (people - 1) * (items - 1), [0.975, 0.025])
    return float(low), float(high)


def _covariance(moments: Moments) -> np.ndarray:
    """Two items that were never asked together are taken to covary like the average pair."""
    covariance = np.where(moments.answered_both >= MIN_PEOPLE, moments.covariance, np.nan)
    known, pair = ~np.isnan(covariance), ~np.eye(len(covariance), dtype=bool)
    if (known & pair).any():
        asked = np.outer(known.diagonal(), known.diagonal())
        covariance[~known & asked] = covariance[known & pair].mean()
        # An item that nobody has answered yet adds nothing to a total.
        covariance[~asked] = 0
    return covariance


def _alpha(covariance: np.ndarray) -> float:
    items = int(np.count_nonzero(covariance.diagonal() > NO_VARIANCE))
    return float(_alpha_of_sums(items, covariance.trace(), covariance.sum()))


def _alpha_if_dropped(covariance: np.ndarray) -> np.ndarray:
    variances = covariance.diagonal()
    varies = variances > NO_VARIANCE
    others = varies.sum() - varies
    return _alpha_of_sums(others, variances.sum() - variances, _rest_variance(covariance))


def _alpha_of_sums(items: np.ndarray | int, variances: np.ndarray, total: np.ndarray) -> np.ndarray:
    """Items that everyone answered alike are not counted, as in R's psych."""
    usable_total = np.where((items >= 2) & (total > NO_VARIANCE), total, np.nan)
    return items / np.maximum(items - 1, 1) * (1 - variances / usable_total)


def _rest_variance(covariance: np.ndarray) -> np.ndarray:
    """The variance of the total without each item."""
    return covariance.sum() - 2 * covariance.sum(axis=1) + covariance.diagonal()


def _item_rest(covariance: np.ndarray) -> np.ndarray:
    """Each item's correlation with the total of the others (corrected item-total correlation)."""
    own, rest = covariance.diagonal(), _rest_variance(covariance)
    spread = np.sqrt(np.where(np.minimum(own, rest) > NO_VARIANCE, own * rest, np.nan))
    return np.clip((covariance.sum(axis=1) - own) / spread, -1, 1)


def _omega(moments: Moments) -> float:
    """McDonald's (1999) omega of the items' sum, from one common factor. It needs three items.

    With standardised loadings l and item SDs s,
    omega = sum(l s)^2 / (sum(l s)^2 + sum(s^2 (1 - l^2))).
    """
    varies = moments.varies
    correlation = moments.correlation[np.ix_(varies, varies)]
    if len(correlation) < 3 or np.isnan(correlation).any():
        return np.nan
    loadings = np.clip(extract_factors(correlation, 1)[:, 0], -1, 1)
    variances = moments.covariance.diagonal()[varies]
    common = (loadings @ np.sqrt(variances)) ** 2
    total = common + variances @ (1 - loadings**2)
    return float(common / total) if total > NO_VARIANCE else np.nan


def _wrongly_keyed(moments: Moments, covariance: np.ndarray) -> np.ndarray:
    """Items on the minority side of the scale's first component.

    A negative item-rest correlation would miss them when half of the keys are wrong.
    """
    if len(covariance) < 2:
        return np.zeros(len(covariance), dtype=bool)
    component = np.linalg.eigh(np.nan_to_num(moments.correlation))[1][:, -1]
    majority = np.sign(component).sum() or component.sum()
    signs = np.where(component * majority < 0, -1, 1)
    if_reversed = _item_rest(covariance * np.outer(signs, signs))
    chance = WRONG_KEY_STANDARD_ERRORS / np.sqrt(np.maximum(moments.answered_both.diagonal(), 1))
    return (signs < 0) & (if_reversed > np.maximum(chance, WRONG_KEY_CORRELATION))
