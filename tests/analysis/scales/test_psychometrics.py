import shutil
import subprocess

import numpy as np
import pandas as pd
import pingouin
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from statsmodels.multivariate.factor import Factor
from statsmodels.multivariate.factor_rotation import rotate_factors

from analysis.core.psychometrics import alpha, factors, reliability
from analysis.scales.queries import describe_scales, factor_structure
from surveys.core.scores import keyed_points
from tests.inventories import all_keyed, bfi_set, big5_set, inventory, people_of
from tests.support import require, shared


@pytest.fixture(scope="module")
def bfi():
    return bfi_set()


@pytest.fixture(scope="module")
def big5():
    return big5_set()


def scale_of(dataset, trait):
    return keyed_points(dataset, dataset.questionnaire.scoring.scale(trait))


def one_factor(people, loadings, seed=0):
    rng, loadings = np.random.default_rng(seed), np.array(loadings)
    noise = np.sqrt(1 - loadings**2) * rng.normal(size=(people, len(loadings)))
    return rng.normal(size=(people, 1)) * loadings + noise


def principal_axes(correlation, count):
    fitted = Factor(corr=correlation, n_factor=count, method="pa").fit(maxiter=500, tol=1e-10)
    return np.real(fitted.loadings)


def test_big5_gives_its_known_alphas(big5):
    alphas = {scale["scale"]: round(scale["alpha"], 2) for scale in describe_scales(big5)}
    assert alphas == {"E": 0.89, "A": 0.83, "C": 0.81, "N": 0.87, "O": 0.79}


def test_big5_gives_back_its_five_factors_and_no_key_warning(big5):
    structure = factor_structure(big5, seed=0)
    assert structure["oblimin"]["at_home"] == structure["varimax"]["at_home"] == 50
    assert structure["eigenvalues"][4] > 1.5 * structure["eigenvalues"][5]
    assert not any(reliability(scale_of(big5, trait)).wrong_key.any() for trait in "OCEAN")


@pytest.mark.parametrize("trait", "ACENO")
def test_reliability_on_bfi_agrees_with_independent_libraries(bfi, trait):
    keyed = scale_of(bfi, trait)
    found, frame = reliability(keyed), pd.DataFrame(keyed)
    their_alpha, their_interval = pingouin.cronbach_alpha(frame)
    assert found.alpha == alpha(keyed) == pytest.approx(their_alpha, abs=1e-9)
    assert [found.alpha_low, found.alpha_high] == pytest.approx(their_interval, abs=6e-4)
    dropped = [pingouin.cronbach_alpha(frame.drop(columns=item))[0] for item in frame]
    assert found.alpha_if_dropped == pytest.approx(dropped, abs=1e-9)

    loadings, sds = principal_axes(frame.corr().to_numpy(), 1)[:, 0], frame.std().to_numpy()
    common = (loadings @ sds) ** 2
    assert found.omega == pytest.approx(common / (common + (1 - loadings**2) @ sds**2), abs=1e-5)

    whole = frame.dropna()
    item_rest = [whole[item].corr(whole.drop(columns=item).sum(axis=1)) for item in whole]
    assert reliability(whole.to_numpy()).item_rest == pytest.approx(item_rest, abs=1e-9)


def test_rotated_loadings_on_bfi_agree_with_an_independent_library(bfi):
    structure = factor_structure(bfi, seed=0)["varimax"]
    items = [bfi.questionnaire.question(key) for key in structure["item_keys"]]
    unrotated = principal_axes(pd.DataFrame(all_keyed(bfi, items)).corr().to_numpy(), 5)
    lengths = np.linalg.norm(unrotated, axis=1, keepdims=True)
    theirs = rotate_factors(unrotated / lengths, "varimax")[0] * lengths
    for ours in np.array(structure["loadings"]).T:
        nearest = theirs[:, np.abs(ours @ theirs).argmax()]
        np.testing.assert_allclose(ours, nearest * np.sign(ours @ nearest), atol=1e-3)
    assert structure["at_home"] == 25


OBLIMIN_IN_R = """
for (path in commandArgs(TRUE)) {
  between <- cor(read.csv(path), use = "pairwise")
  found <- psych::fa(between, 5, rotate = "oblimin", fm = "minres")
  write.csv(rbind(unclass(found$loadings), found$Phi), path, row.names = FALSE)
}
"""


def test_oblimin_agrees_with_r(bfi, tmp_path):
    rscript = require(shutil.which("Rscript"), "needs R")
    structure = factor_structure(bfi, seed=0)["oblimin"]
    items = all_keyed(bfi, [bfi.questionnaire.question(key) for key in structure["item_keys"]])
    grit = pd.read_csv(shared("grit/data.csv"), sep="\t").loc[:, "E1":"O10"]
    grit = grit.mask(grit == 0)
    ours = {
        tmp_path / "bfi": (np.array(structure["loadings"]), structure["correlations"]),
        tmp_path / "grit": factors.oblimin(factors.extract_factors(grit.corr().to_numpy(), 5)),
    }
    for path, answers in zip(ours, (pd.DataFrame(items), grit), strict=True):
        answers.to_csv(path, index=False)
    subprocess.run([rscript, "-e", OBLIMIN_IN_R, *ours], check=True)
    for path, (loadings, correlations) in ours.items():
        theirs, between = np.split(pd.read_csv(path).to_numpy(), [-5])
        match = np.linalg.lstsq(theirs, loadings)[0].round()
        assert np.abs(match).sum() == 5
        np.testing.assert_allclose(loadings, theirs @ match, atol=1e-3)
        np.testing.assert_allclose(correlations, match.T @ between @ match, atol=1e-3)


def test_omega_recovers_the_true_reliability_where_alpha_falls_short():
    loadings = np.array([0.9, 0.8, 0.3, 0.3])
    true = loadings.sum() ** 2 / (loadings.sum() ** 2 + (1 - loadings**2).sum())
    found = reliability(one_factor(20_000, loadings))
    assert found.omega == pytest.approx(true, abs=0.01)
    assert found.alpha < true - 0.03


def test_the_interval_covers_the_true_alpha_95_times_in_100():
    true = 6 * 0.36 / (1 + 5 * 0.36)
    samples = [reliability(one_factor(80, [0.6] * 6, seed)) for seed in range(200)]
    assert 0.91 <= np.mean([one.alpha_low < true < one.alpha_high for one in samples]) <= 0.99


@pytest.mark.parametrize("wrong", [[2], [0, 3, 4], [0, 2, 4, 6]])
def test_wrong_keys_are_named_even_when_they_are_many(wrong):
    keyed = one_factor(300, [0.6] * 9)
    keyed[:, wrong] *= -1
    assert np.flatnonzero(reliability(keyed).wrong_key).tolist() == wrong


def test_an_unrelated_item_is_not_called_wrongly_keyed():
    samples = (one_factor(100, [0.6] * 5 + [0], seed) for seed in range(50))
    assert not any(reliability(keyed).wrong_key.any() for keyed in samples)


def test_parallel_analysis_counts_real_factors_and_none_in_noise():
    three = np.hstack([one_factor(400, [0.6] * 5, seed) for seed in range(3)])
    noise = np.random.default_rng(0).normal(size=(400, 15))
    for points, count in ((three, 3), (noise, 0)):
        assert factors.parallel_analysis(np.corrcoef(points.T), 400, seed=0).suggested == count


def test_items_without_scales_still_have_a_structure():
    points = np.hstack([one_factor(400, [0.7] * 4, seed) for seed in range(2)])
    eleven_points = people_of(inventory(8, points=11), np.clip(np.round(6 + 2 * points), 1, 11))
    structure = factor_structure(eleven_points, seed=0)
    assert structure["factors"] == ["F1", "F2"]
    assert np.argmax(structure["oblimin"]["loadings"], axis=1).tolist() == [0] * 4 + [1] * 4


def test_an_item_that_nobody_answered_leaves_alpha_as_it_was():
    keyed = one_factor(100, [0.6] * 5)
    assert alpha(np.column_stack([keyed, np.full(100, np.nan)])) == pytest.approx(alpha(keyed))


@given(
    arrays(np.uint8, st.tuples(st.integers(0, 9), st.integers(1, 6)), elements=st.integers(0, 3))
)
def test_any_answers_give_numbers_or_not_computable(codes):
    found = reliability(np.where(codes, codes, np.nan))
    assert not any(np.isinf(value).any() for value in vars(found).values())
    assert np.isnan(found.alpha) or found.alpha_low <= found.alpha_high
    assert np.isnan(found.omega) or 0 <= found.omega <= 1
