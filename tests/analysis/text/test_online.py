"""The online learners against their papers' update rules, worked out here without our code."""

import math

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.stats import norm

from analysis.core.text import online
from tests.analysis.no_cache import run_without_numba_cache


def weights_after(rule, *examples, threshold=0.0):
    """One pass over (x, y) pairs, in order and with no intercept."""
    x = csr_array(np.array([x for x, _ in examples], dtype=float))
    y = np.array([y for _, y in examples], dtype=float)
    return online.learn_weights(x, y, np.arange(len(y)), rule, threshold)


def test_arow_follows_its_paper():
    # With r = 1: beta = 1 / (v + 1) and alpha = max(0, 1 - m) beta.
    # 1. m = 0 and v = 5, so alpha = beta = 1/6, mu = (1/6, 1/3) and Sigma = (5/6, 1/3).
    # 2. m = -1/2 and v = 7/6, so alpha = 9/13 and mu = (1/6 - 15/26, 1/3 - 3/13).
    # 3. m = 48/39 is over 1, so nothing changes.
    examples = ([1, 2], 1), ([1, 1], -1), ([3, 0], -1)
    assert weights_after(online.AROW, *examples[:1]) == pytest.approx([1 / 6, 1 / 3])
    assert weights_after(online.AROW, *examples) == pytest.approx([-16 / 39, 4 / 39])


def test_winnow_doubles_after_a_miss_and_halves_after_a_false_alarm():
    examples = (
        ([1, 1, 0], 1),  # 2 is under the threshold: (2, 2, 1)
        ([1, 0, 0], 1),  # 2 again: (4, 2, 1)
        ([0, 1, 1], -1),  # 3 is over it: (4, 1, 1/2)
        ([1, 0, 1], 1),  # 4.5 is right
        ([0, 1, 1], -1),  # 1.5 is right
    )
    assert weights_after(online.WINNOW, *examples, threshold=2.5) == pytest.approx([4, 1, 0.5])


def test_dual_averaging_follows_its_paper():
    # The hinge loss has the subgradient -y x while the margin is under 1. It is 0 at step 1,
    # about 2.8 at step 2, which adds nothing, and about -0.6 at step 3.
    examples = ([2, 0, 0.0002], 1), ([2, 0, 0], 1), ([0.5, 3, 0], -1)
    # The mean subgradient is (-1/2, 1, -0.00007), and lambda = 0.0001 zeroes the last weight.
    expected = [-math.sqrt(3) * (-0.5 + 0.0001), -math.sqrt(3) * (1 - 0.0001), 0]
    assert weights_after(online.DUAL_AVERAGING, *examples) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("rule", "x", "mean"),
    [
        # At m = 0, CW's alpha is phi / sqrt(v (1 + phi²)), and the mean is alpha x.
        (online.CW, 0.25, 0.5244 / math.sqrt(1.274995)),
        # That alpha is 1.86, which SCW-I caps at C = 1.
        (online.SCW1, 0.25, 0.25),
        # At m = 0, SCW-II's alpha is phi sqrt(v / (n² + n v phi²)), with n = v + 1/2.
        (online.SCW2, 1, 0.5244 / math.sqrt(2.25 + 1.5 * 0.274995)),
    ],
)
def test_the_first_confidence_weighted_update(rule, x, mean):
    assert weights_after(rule, ([x], 1)) == pytest.approx([mean], rel=1e-5)


@pytest.mark.parametrize("rule", [online.CW, online.SCW1, online.SCW2])
def test_confidence_weighted_updates_solve_the_papers_problem(rule):
    """Each update is the nearest Gaussian, by KL divergence, once its loss is paid for.

    A general optimiser finds it here, so that no closed form is shared with the code. With one
    feature, a diagonal covariance is exact.
    """
    phi = norm.ppf(0.7)
    # CW allows no loss, SCW-I pays C times the loss, and SCW-II C times its square, with C = 1.
    most_loss, power = (0 if rule == online.CW else None), (2 if rule == online.SCW2 else 1)

    def update(mean, deviation, x, y):
        def cost(new):
            ratio, shift = new[1] / deviation, (new[0] - mean) / deviation
            return (ratio**2 + shift**2 - 1) / 2 - math.log(ratio) + new[2] ** power

        covered = {"type": "ineq", "fun": lambda new: y * new[0] * x + new[2] - phi * new[1] * x}
        bounds = [(None, None), (1e-6, None), (0, most_loss)]
        return minimize(cost, [mean, deviation, 0], bounds=bounds, constraints=covered, tol=1e-12).x

    examples = ([2], 1), ([0.5], -1), ([3], -1), ([1], -1), ([1.5], 1)
    mean, deviation = 0, 1
    for seen, ([x], y) in enumerate(examples, start=1):
        mean, deviation, _ = update(mean, deviation, x, y)
        assert weights_after(rule, *examples[:seen]) == pytest.approx([mean], abs=1e-4)


def test_the_learners_run_where_no_cache_can_be_written(tmp_path):
    code = (
        "import numpy as np; from scipy.sparse import csr_array\n"
        "from analysis.core.text.online import AROW, OnlineLearner\n"
        "x = csr_array(np.eye(3))\n"
        "print(*OnlineLearner(AROW, 0).fit(x, np.arange(3)).decision_function(x).argmax(axis=1))"
    )
    printed = run_without_numba_cache(code, tmp_path)
    assert printed.split() == ["0", "1", "2"]
