import ier
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from surveys.core.careless import consistency, patterns
from surveys.core.careless.catalogue import COLUMNS, INDICES
from surveys.core.careless.screening import Fieldwork, screen
from surveys.core.checks import run_checks
from surveys.core.covariances import pairwise_moments
from surveys.core.dataset import Dataset
from surveys.core.instruments import load_template
from surveys.core.paging import shown_order
from surveys.core.question import Role
from surveys.core.scores import keyed_points
from surveys.core.simulation import simulate
from tests.inventories import all_keyed, careless_set, inventory, people_of
from tests.keying import keys_of
from tests.support import shared

TEMPLATE = load_template("persense")
small_answers = arrays(
    np.uint8, st.tuples(st.integers(0, 14), st.integers(1, 12)), elements=st.integers(0, 5)
)


@pytest.fixture(scope="module")
def reference():
    return pd.read_csv(shared("careless/reference_indices.csv"))


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("longstring", "longstr"),
        ("mean_run", "avgstr"),
        ("irv", "irvTotal"),
        ("mahalanobis", "res_mahad"),
    ],
)
def test_indices_match_r(reference, ours, theirs):
    found = screen(Fieldwork.of(careless_set()[0]))
    np.testing.assert_allclose(found[ours], reference[theirs], rtol=0, atol=1e-6)


def test_even_odd_matches_r(reference):
    dataset, keys = careless_set()[0], pd.read_csv(shared("careless/keys.csv"))
    # R was given each scale in the order of its facets, and wrote 0 for "not computable".
    by_facet = [
        [dataset.questionnaire.question(key) for key in s["item"]] for _, s in keys.groupby("trait")
    ]
    found = consistency.even_odd([all_keyed(dataset, items) for items in by_facet])
    np.testing.assert_allclose(np.nan_to_num(found), reference.res_evenodd, rtol=0, atol=1e-6)
    assert np.isnan(found).sum() == 8


def test_antonyms_match_r(reference):
    dataset = careless_set()[0]
    # Which item of a pair comes first follows the columns, and R's had the recoded ones first.
    keys = keys_of(dataset.questionnaire)
    items = sorted(dataset.questionnaire.questions, key=lambda item: not keys[item.key][1])
    keyed = all_keyed(dataset, items)
    pairs = consistency.strongest_pairs(pairwise_moments(keyed), -0.2, most=1000)
    found = consistency.pair_consistency(keyed, pairs)
    computable = ~np.isnan(found)
    assert computable.sum() == 589
    np.testing.assert_allclose(found[computable], reference.res_psycsyn[computable], atol=1e-6)


def test_with_missing_answers_indices_agree_with_an_independent_library():
    codes = simulate(TEMPLATE, 400, seed=1, careless=0).codes
    codes[np.random.default_rng(0).random(codes.shape) < 0.05] = 0
    dataset = Dataset(TEMPLATE, np.arange(400), codes)
    points, found = dataset.item_points(), screen(Fieldwork.of(dataset))
    scales = [keyed_points(dataset, scale) for scale in TEMPLATE.scales]
    halves = ier.evenodd(np.hstack(scales), [10] * 5, method="halves")
    np.testing.assert_allclose(found["even_odd"], halves, atol=1e-9)
    np.testing.assert_allclose(found["person_total"], ier.person_total(points), atol=1e-9)
    for cutoff in (0.4, -0.4):
        pairs = consistency.strongest_pairs(pairwise_moments(points), cutoff, most=1000)
        theirs = ier.psychsyn(points, cutoff, anto=cutoff < 0, item_correlations="pairwise")
        ours = consistency.pair_consistency(points, pairs)
        np.testing.assert_allclose(np.nan_to_num(ours), np.nan_to_num(theirs), atol=1e-9)


@given(small_answers)
def test_moments_are_those_of_pandas(codes):
    points = np.where(codes, codes + 1000.0, np.nan)
    moments, frame = pairwise_moments(points), pd.DataFrame(points)
    np.testing.assert_allclose(moments.means, frame.mean(), atol=1e-8)
    np.testing.assert_allclose(moments.correlation, frame.corr(), atol=1e-8)
    if len(codes) > 1:
        np.testing.assert_allclose(moments.covariance, frame.cov(min_periods=2), atol=1e-8)


@given(small_answers)
def test_any_answers_give_numbers_or_not_computable(codes):
    found = screen(Fieldwork.of(people_of(inventory(codes.shape[1], traits=3), codes)))
    assert set(found) == set(COLUMNS)
    assert not any(np.isinf(values).any() for values in found.values())
    assert all(len(values) == len(codes) for values in found.values())


def test_someone_who_answered_nothing_has_no_index():
    codes = simulate(TEMPLATE, 100, seed=1).codes
    codes[0] = 0
    found = screen(Fieldwork.of(Dataset(TEMPLATE, np.arange(100), codes)))
    assert [index.key for index in INDICES if not np.isnan(found[index.key][0])] == []
    assert not np.isnan(found["careless_score"][1:]).any()


def test_mahalanobis_needs_more_people_than_items_but_the_score_does_not():
    drawn = simulate(TEMPLATE, 40, seed=2, careless=0)
    drawn.codes[7, :52] = 4
    found = screen(Fieldwork.of(Dataset(TEMPLATE, np.arange(40), drawn.codes)))
    assert np.isnan(found["mahalanobis"]).all()
    assert found["careless_score"].argmax() == 7


def test_answers_are_read_in_the_order_that_each_person_saw():
    version = TEMPLATE.replace(shuffle_items=True)
    drawn = simulate(version, 30, seed=3, careless=0)
    shuffled = np.arange(30) > 0
    dataset = Dataset(version, np.arange(30), drawn.codes)
    shown = patterns.answers_as_shown(dataset, version, drawn.order_seeds, shuffled)
    for person, seed in enumerate(drawn.order_seeds.tolist()):
        order = shown_order(version if shuffled[person] else TEMPLATE, seed)
        items = [position for position in order if version.questions[position].role is Role.ITEM]
        assert shown[person].tolist() == drawn.codes[person, items].tolist()


def test_checks_counted_for_everyone_are_those_stored_for_each():
    codes = simulate(TEMPLATE, 200, seed=4, careless=0.5).codes
    codes[np.random.default_rng(0).random(codes.shape) < 0.2] = 0
    found = screen(Fieldwork.of(Dataset(TEMPLATE, np.arange(200), codes)))
    slips = [sum(not check.passed for check in run_checks(TEMPLATE, bytes(row))) for row in codes]
    assert np.nan_to_num(found["failed_checks"]).tolist() == slips
    assert max(slips) > 2


def test_a_break_does_not_hide_a_rush_and_the_unit_of_time_does_not_matter():
    drawn = simulate(TEMPLATE, 100, seed=5, careless=0)
    dataset, seconds = Dataset(TEMPLATE, np.arange(100), drawn.codes), drawn.page_seconds
    seconds[0] = np.median(seconds[1:], axis=0) / 4
    seconds[0, 3], seconds[0, 4], seconds[1] = 7200, 0, np.nan
    found = screen(Fieldwork.of(dataset, seconds))
    assert found["speed"][0] == pytest.approx(4, rel=0.05)
    assert np.nanargmax(found["total_seconds"]) == np.nanargmax(found["haste"]) == 0
    assert np.isnan(found["speed"][1])
    in_milliseconds = screen(Fieldwork.of(dataset, seconds * 1000))
    np.testing.assert_allclose(in_milliseconds["careless_score"], found["careless_score"])
