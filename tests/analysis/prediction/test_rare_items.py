"""Items that only some people were shown."""

import numpy as np
import pandas as pd
import pytest

from analysis.core.prediction.frames import targets_from
from analysis.core.prediction.guessing import Guessing
from analysis.core.prediction.habits import agreement_in, widely_answered
from analysis.core.prediction.sample import Sample
from analysis.core.prediction.significance import weigh_evidence
from tests.analysis.prediction.people import driven_by, rate

PEOPLE = 1000


def evidence(signs, shown, *, is_keyed=True):
    """For an answer that depends on the trait, and one that depends on agreeing alone."""
    rng = np.random.default_rng(0)
    trait, agreeing = rng.standard_normal((2, PEOPLE, 1))
    rated = rate(0.7 * trait * signs + 0.3 * agreeing + rng.normal(0, 0.7, shown.shape))
    keys = signs[:, None] if is_keyed else None
    everyone = Sample.everyone(np.where(shown, rated, np.nan), keys=keys)
    answers = np.transpose([driven_by(each[:, 0], 0.35, rng) for each in (trait, agreeing)])
    return weigh_evidence(everyone.informative, targets_from(pd.DataFrame(answers)))


@pytest.mark.parametrize("is_keyed", [True, False])
@pytest.mark.parametrize("answered", [0, 10, 100, 500])
@pytest.mark.parametrize(("first", "added"), [(4, 2), (8, 2), (8, 12)])
def test_reversed_items_that_were_added_late_count_once_enough_people_have_answered(
    first, added, answered, is_keyed
):
    signs = np.repeat([1, -1], [first, added])
    shown = (signs > 0) | (np.arange(PEOPLE) < answered)[:, None]
    real, of_agreeing = evidence(signs, shown, is_keyed=is_keyed)
    assert real.fixed_p < 0.01
    assert real.may_be_habit == (answered < 500)
    assert of_agreeing.may_be_habit or of_agreeing.fixed_p > 0.01


def test_items_count_where_everyone_sees_a_core_and_a_few_of_the_rest():
    shown = np.random.default_rng(1).random((PEOPLE, 102)) < 0.15
    shown[:, :2] = True
    real, of_agreeing = evidence(np.resize([1, 1, -1], 102), shown)
    assert real.fixed_p < 0.01 < of_agreeing.fixed_p
    assert not real.may_be_habit


def test_reversed_items_count_where_everyone_sees_some_in_one_of_many_branches():
    branch = np.repeat(np.arange(-1, 8), 10)
    shown = (branch < 0) | (branch == np.arange(PEOPLE)[:, None] % 8)
    real, of_agreeing = evidence(np.where(branch < 0, 1, np.resize([1, -1], 90)), shown)
    assert real.fixed_p < 0.01 < of_agreeing.fixed_p
    assert not real.may_be_habit


def test_items_that_equally_many_answered_count_alike():
    branch = np.repeat([-1, 0, 1], [8, 2, 2])
    assert widely_answered((branch < 0) | (branch == np.arange(PEOPLE)[:, None] % 4)).all()


def test_items_that_nobody_has_answered_do_not_hide_strong_agreeing():
    rng = np.random.default_rng(0)
    rated = rate(0.6 * rng.standard_normal((PEOPLE, 1)) + rng.normal(size=(PEOPLE, 30)))
    items = np.hstack([rated, np.full((PEOPLE, 90), np.nan)]).astype(np.float32)
    assert agreement_in(items, np.resize([1, -1], (120, 1))).is_strong


def test_items_that_nobody_has_answered_leave_a_single_trait_out_of_agreeing():
    rng, keys = np.random.default_rng(0), np.resize([1, -1], (80, 1))
    rated = rate(0.8 * rng.standard_normal((PEOPLE, 1)) * keys.T + rng.normal(0, 0.6, (PEOPLE, 80)))
    items = np.where(np.arange(80) < 20, rated, np.nan).astype(np.float32)
    assert np.ptp(agreement_in(items, keys).weights[:20]) == 0


def test_the_few_options_used_on_new_items_do_not_stop_the_search_for_patterns():
    items = np.random.default_rng(3).integers(1, 6, (PEOPLE, 22)).astype(float)
    items[3:, 10:] = np.nan
    assert Guessing.among(items).covers_patterns


def test_simulated_guessers_give_each_answer_equally_often_on_the_items_that_they_see():
    rng = np.random.default_rng(2)
    forms_in_turn = (np.arange(PEOPLE)[:, None] + np.arange(20)) % 2
    guessing = Guessing.among(np.where(forms_in_turn, rng.integers(1, 6, (PEOPLE, 20)), np.nan))
    at_random = guessing.items[PEOPLE : PEOPLE + guessing.sizes[1]]
    counts = [(at_random == point).sum(axis=0) for point in range(1, 6)]
    assert np.min(counts) > 0
    assert np.ptp(counts, axis=0).max() <= 1
