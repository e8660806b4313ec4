import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression

from analysis.core.evaluation import answer_shares, baseline_probabilities
from analysis.core.metrics import calibration, calibration_error, score, skill
from analysis.core.prediction import live, regression
from analysis.core.prediction.serving import pack_model, unpack_model
from tests.analysis.prediction.people import driven_by, rate, sample, target_of
from tests.support import ROOT, shared

TRAIN, TEST = np.arange(300), np.arange(300, 3300)


def skill_on_new_people(target, probabilities):
    shares = answer_shares(target.labels[TRAIN], len(target.groups))
    return skill(target.labels[TEST], probabilities, np.tile(shares, (len(TEST), 1)))


def live_skill(items, target):
    return skill_on_new_people(target, live.fit(items, [target], TRAIN).predict(items[TEST])[0])


def test_the_regression_equals_the_textbook_average_over_its_priors():
    items, _, rng = sample(40)
    x = (items - items.mean(axis=0))[:, :4].astype(float)
    y = x[:, 3] * 0.5 + rng.standard_normal(40)
    y -= y.mean()
    spectrum, typical = regression.Spectrum.of(x), np.array([0.02])
    single = regression.SINGLE_PER_STRENGTH * typical[0]
    weights, means = [], []
    for log_prior, variances in zip(
        regression.log_priors(typical)[0], spectrum.variances, strict=True
    ):
        for alone in np.vstack([np.zeros(4), np.eye(4)]):
            prior = (spectrum.eigenvectors * variances) @ spectrum.eigenvectors.T
            prior = prior + np.diag(alone) * regression.SINGLE_VARIANCE
            covariance = np.eye(40) + x @ prior @ x.T
            solved = np.linalg.solve(covariance, y)
            factor = np.linalg.det(covariance) ** -0.5 * (y @ solved / (y @ y)) ** -19.5
            weights.append(factor * np.exp(log_prior) * (single / 4 if alone.any() else 1 - single))
            means.append(prior @ x.T @ solved)
    fitted, evidence = regression.regress(spectrum, (y @ x)[None], np.array([y @ y]), typical)
    assert fitted[0] == pytest.approx(np.average(means, axis=0, weights=weights), abs=1e-4)
    assert evidence[0] == pytest.approx(np.log(np.sum(weights)), abs=1e-3)


def test_probabilities_are_calibrated_and_beat_logistic_regression():
    items, traits, rng = sample(3300)
    target = target_of(driven_by(traits[:, 0], 0.6, rng))
    ours = live.fit(items, [target], TRAIN).predict(items[TEST])[0]
    given = target.labels[TRAIN]
    # Small weights are a strong penalty.
    peer = LogisticRegression(max_iter=1000).fit(items[TRAIN], given, np.full(len(given), 0.03))
    assert skill_on_new_people(target, ours) > skill_on_new_people(
        target, peer.predict_proba(items[TEST])
    )
    happened = target.labels[TEST, None] == np.arange(5)
    assert calibration_error(calibration(ours.ravel(), happened.ravel())) < 0.02


def test_with_no_link_it_stays_with_the_answer_shares():
    items, _, rng = sample(3300)
    skills = [live_skill(items, target_of(rng.integers(1, 5, 3300))) for _ in range(8)]
    assert -0.005 < np.mean(skills) < 0.001


def test_a_true_order_helps_and_a_false_one_does_little_harm():
    items, traits, rng = sample(3300)
    codes = driven_by(traits[:, 0], 0.6, rng)
    jumbled = np.array([0, 3, 1, 5, 2, 4])[codes]
    without_order = live_skill(items, target_of(jumbled, ordered=False))
    assert live_skill(items, target_of(codes)) > without_order > 0.04
    assert live_skill(items, target_of(jumbled)) > 0.9 * without_order


def test_a_habit_of_ticking_the_ends_is_learnt():
    rng = np.random.default_rng(0)
    answers = rate(rng.standard_normal((3300, 21)) * rng.lognormal(0, 0.8, (3300, 1)))
    assert live_skill(answers[:, 1:].astype(np.float32), target_of(answers[:, 0])) > 0.04


def test_nothing_about_a_fold_reaches_its_own_predictions():
    items, traits, rng = sample(200)
    items[rng.random(items.shape) < 0.05] = np.nan
    codes = driven_by(traits[:, 0], 0.6, rng)
    watched, *others = np.flatnonzero(live.live_folds(200, 0) == 3)
    before = live.cross_validate_one(items, target_of(codes), seed=0).probabilities
    codes[[watched, *others]], items[others] = 5, 9
    after = live.cross_validate_one(items, target_of(codes), seed=0).probabilities
    assert np.array_equal(before[watched], after[watched])
    assert not np.allclose(before, after)


def test_a_question_gets_the_same_alone_as_among_others():
    items, traits, rng = sample(200)
    codes = [driven_by(traits[:, at % 2], 0.5, rng) for at in range(3)]
    codes[1][:8], codes[2][traits[:, 0] < 0] = 0, 0
    targets = [target_of(each) for each in codes]
    for target, together in zip(targets, live.cross_validate(items, targets, seed=1), strict=True):
        alone = live.cross_validate_one(items, target, seed=1)
        assert alone.probabilities == pytest.approx(together.probabilities, abs=1e-4)
        assert alone.scores.n == target.answered.sum()


@given(
    people=st.sampled_from([0, 1, 12, 31, 90]),
    columns=st.sampled_from([0, 1, 5, 135]),
    options=st.sampled_from([1, 2, 3, 7, 60]),
    gaps=st.sampled_from([0, 0.3, 1]),
    copied=st.booleans(),
    seed=st.integers(0, 99),
)
def test_any_study_gives_proper_probabilities_and_survives_storing(
    people, columns, options, gaps, copied, seed
):
    rng = np.random.default_rng(seed)
    items = rng.integers(1, 6, (people, columns)).astype(np.float32)
    items[:, 1:2] = 3
    codes = rng.choice(options + 1, people, p=rng.dirichlet(np.full(options + 1, 0.5)))
    if copied and columns:
        codes = np.minimum(items[:, 0], options)
    items[rng.random(items.shape) < gaps] = np.nan
    model = live.fit(items, [target_of(codes, options=options, ordered=seed % 2 == 0)])
    new = np.vstack([items, np.full((3, columns), [[np.nan], [-50], [1e6]])])
    (probabilities,) = unpack_model(pack_model(model)).predict(new)
    assert np.array_equal(probabilities, model.predict(new)[0])
    assert probabilities.min() > 0
    assert probabilities.sum(axis=1) == pytest.approx(1)


def test_it_beats_the_answer_shares_on_real_people():
    shared("grit/data.csv")
    from benchmarks import prediction_quality
    from benchmarks.prediction_problems import grit

    problem = grit()
    train, test = prediction_quality.split(problem, 0)
    predicted = prediction_quality.live_probabilities(problem, train, test)
    assert prediction_quality.mean_skill(problem, predicted, train, test) > 0.06


def test_workers_need_neither_pandas_nor_scikit_learn_for_it():
    code = (
        "import sys, django; django.setup();"
        "import analysis.prediction.live, analysis.prediction.explaining;"
        "import analysis.prediction.guesses;"
        "print(*{'pandas', 'sklearn', 'scipy'} & sys.modules.keys())"
    )
    done = subprocess.run([sys.executable, "-c", code], cwd=ROOT, capture_output=True, check=True)
    assert done.stdout.strip() == b""


def test_knowing_nothing_about_level_answers_is_not_called_worse_than_guessing():
    labels, losing = np.arange(300) % 2, 0
    for seed in range(20):
        baseline = baseline_probabilities(labels, 2, live.live_folds(len(labels), seed))
        scores = score(labels, baseline, baseline)
        losing += scores.accuracy < 0.45
        assert scores.gain_high >= 0
        assert score(labels, 1 - labels, baseline).gain_high < -0.3
    assert losing
