import numpy as np
import pandas as pd
import pytest

from analysis.core.prediction.cycle_followers import cycle_followers
from analysis.core.prediction.frames import covariates_from, targets_from, verdict_table
from analysis.core.prediction.sample import Sample
from analysis.core.prediction.significance import weigh_evidence
from analysis.core.prediction.tails import hommel
from tests.analysis.prediction.people import rate

PEOPLE, FOLLOWERS = 1000, 140
ZIGZAGS = ([1, 2, 3, 4, 5, 4, 3, 2], [1, 5], [2, 4], [5, 4, 3, 2, 1], [1, 3, 5])


def keyed_in_turn(count, rng, lean=0.3):
    """The items, then nine questions, of which only the first depends on the trait."""
    keys, trait = np.resize([1, -1], (count, 1)), rng.standard_normal(PEOPLE)
    items = (0.6 * trait[:, None] + lean) * keys.T + rng.normal(0, 0.7, (PEOPLE, count))
    answers = rng.normal(0.8, 0.7, (PEOPLE, 9))
    answers[:, 0] += 0.5 * trait
    return rate(np.hstack([items, answers])), keys


def add_followers(rated, cycles, slips, rng):
    for person, row in enumerate(rated[:FOLLOWERS]):
        row[:] = np.resize(cycles[person % len(cycles)], len(row))
        slipped = rng.random(len(row)) < slips
        row[slipped] = rng.integers(1, 6, slipped.sum())


def p_values(everyone, answers):
    found = weigh_evidence(everyone.informative, targets_from(pd.DataFrame(answers)))
    return [each.fixed_p for each in found]


@pytest.mark.parametrize("slips", [0, 0.2])
@pytest.mark.parametrize(
    ("count", "ends", "cycles"),
    [
        (8, (1, 5), ZIGZAGS),
        (15, (1, 5), ZIGZAGS),
        (50, (1, 5), ZIGZAGS),
        (50, (2, 4), ZIGZAGS[:1]),
        (15, (1, 5), [[1, 1, 5, 5]]),
        (16, (1, 5), [[1, 5]]),
        (8, (1, 5), [[1, 1, 5, 5]]),
        (6, (1, 5), [[2, 5, 5, 1, 4, 1, 3]]),
        (40, (3, 4), [[1, 1, 5, 5]]),
    ],
)
def test_people_who_follow_a_pattern_make_no_link_and_hide_none(count, ends, cycles, slips):
    rated, keys = keyed_in_turn(count, rng := np.random.default_rng(0))
    add_followers(rated, cycles, slips, rng)
    everyone = Sample.everyone(rated[:, :count].clip(*ends), keys=keys)
    real, *false = p_values(everyone, rated[:, count:])
    assert real < 0.01
    assert min(hommel(false)) > 0.05


@pytest.mark.parametrize(
    ("count", "cuts", "is_marked"),
    [
        *((count, cuts, True) for count, cuts in [(8, 1), (24, 1), (14, 2), (20, 100)]),
        *((count, cuts, False) for count, cuts in [(30, 1), (20, 2), (6, 3), (20, 11)]),
    ],
)
def test_findings_are_marked_where_careless_answers_cannot_be_allowed_for(count, cuts, is_marked):
    rng = np.random.default_rng(2)
    trait = rng.standard_normal((500, 1))
    leanings = trait * rng.permutation(np.resize([1, -1], count)) + rng.normal(size=(500, count))
    items = np.digitize(leanings, np.linspace(-2, 2, cuts + 2)[1:-1])
    answers = rate(trait + rng.normal(size=(500, 1)))
    row = verdict_table(pd.DataFrame(items), pd.DataFrame(answers)).iloc[0]
    assert (row["verdict"], row["may_be_habit"]) == ("predictable", is_marked)


@pytest.mark.parametrize("seen_by", [0.2, np.repeat([1, 0], [8, 32])], ids=["any 8", "the same 8"])
def test_items_that_people_did_not_see_do_not_make_a_short_scale_long(seen_by):
    rated, keys = keyed_in_turn(40, rng := np.random.default_rng(4))
    items = np.where(rng.random((PEOPLE, 40)) < seen_by, rated[:, :40].clip(3, 4), np.nan)
    everyone = Sample.everyone(items, keys=keys)
    [found] = weigh_evidence(everyone.informative, targets_from(pd.DataFrame(rated[:, 40])))
    assert found.may_be_habit


@pytest.mark.parametrize("slips", [0, 0.2])
def test_zigzags_make_no_link_on_a_scale_where_nearly_everyone_scores_high(slips):
    rated, keys = keyed_in_turn(24, rng := np.random.default_rng(3), lean=1)
    add_followers(rated, ZIGZAGS, slips, rng)
    _, *false = p_values(Sample.everyone(rated[:, :24], keys=keys), rated[:, 24:])
    assert min(hommel(false)) > 0.05


@pytest.mark.parametrize("points", [2, 3, 5])
def test_honest_zigzags_keep_their_link(points):
    rated, keys = keyed_in_turn(5, np.random.default_rng(1))
    items = rated[:300, :5].clip(*{2: (3, 4), 3: (2, 4), 5: (1, 5)}[points])
    assert p_values(Sample.everyone(items, keys=keys), rated[:300, 5:])[0] < 1e-4


def test_a_long_yes_or_no_scale_that_is_keyed_in_turn_mostly_keeps_its_link():
    found = 0
    for seed in range(20):
        rated, keys = keyed_in_turn(40, np.random.default_rng(seed))
        everyone = Sample.everyone(rated[:300, :40].clip(3, 4), keys=keys)
        found += p_values(everyone, rated[:300, 40:])[0] < 0.01
    assert found >= 16


def test_a_study_in_which_all_but_one_follow_the_same_pattern_finds_nothing():
    items = pd.DataFrame([[1, 5, 1, 5, 1]] * 99 + [[5, 4, 3, 2, 2]])
    answers = pd.DataFrame(np.random.default_rng(0).integers(1, 4, 100))
    assert verdict_table(items, answers).iloc[0]["verdict"] == "no evidence"


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("seed", range(40))
def test_odd_items_and_backgrounds_give_sound_p_values(seed):
    rng = np.random.default_rng(seed)
    people, count = rng.choice([31, 45, 200]), rng.choice([0, 1, 4, 5, 6, 13, 40])
    items = rng.integers(
        rng.choice([2, 4, 7, 12, 101], rng.choice([1, count])), size=(people, count)
    )
    items = items.astype(float)
    items[:8] = np.resize([0, 1, 3, 1], count)
    items[rng.random(items.shape) < rng.choice([0, 0.1, 0.7])] = np.nan
    items[-1], items[:, 1:2], items[:, 2:3] = np.nan, 1, rng.choice([np.nan, 0])
    odd = [
        np.ones(people),
        np.full(people, np.nan),
        rng.choice([1, np.nan], people),
        rng.lognormal(20, 5, people),
        rng.choice(["a", "b", None], people),
        np.arange(people).astype(str),
    ]
    chosen = rng.integers(len(odd), size=rng.choice([0, 2, 30]))
    background = covariates_from(pd.DataFrame({f"b{n}": odd[at] for n, at in enumerate(chosen)}))
    everyone = Sample.everyone(items, background, keys=np.resize([1, -1], (count, 1)))
    answers = {"choice": rng.integers(3, size=people), "slider": rng.uniform(0, 100, people)}
    found = weigh_evidence(everyone.informative, targets_from(pd.DataFrame(answers)))
    assert all(1e-4 < each.fixed_p <= 1 and each.log_e < 5 for each in found if each)


def places_in(design, count, rng):
    """Where each person meets each item, with -1 for those they are not shown."""
    if design == "a check after every twelve":
        return np.tile(np.arange(count) + np.arange(count) // 12, (PEOPLE, 1))
    turn = rng.random((PEOPLE, count // 12)).argsort(axis=1).repeat(12, axis=1)
    if design == "shuffled sections":
        return 12 * turn + np.arange(count) % 12
    return np.where(turn < 2, (turn < 2).cumsum(axis=1) - 1, -1)


@pytest.mark.parametrize("cycle", [[1, 2, 3, 4, 5], ZIGZAGS[0], [2, 5, 5, 1, 4, 1, 3]])
@pytest.mark.parametrize("design", ["a check after every twelve", "shuffled sections", "branches"])
def test_a_cycle_that_is_shifted_against_the_columns_makes_no_link(design, cycle):
    rated, keys = keyed_in_turn(48, rng := np.random.default_rng(0))
    places = places_in(design, 48, rng)
    add_followers(on_screen := np.empty((PEOPLE, 60)), [cycle], 0.2, rng)
    add_followers(answers := rated[:, 48:], [cycle], 0.2, rng)
    items = rated[:, :48].astype(float)
    items[:FOLLOWERS] = np.take_along_axis(on_screen, places, axis=1)[:FOLLOWERS]
    everyone = Sample.everyone(np.where(places < 0, np.nan, items), keys=keys)
    real, *false = p_values(everyone, answers)
    assert real < 0.01
    assert min(hommel(false)) > 0.05
    kept = everyone.informative.rows
    assert (kept < FOLLOWERS).sum() < FOLLOWERS / 5
    assert (kept >= FOLLOWERS).sum() > 0.98 * (PEOPLE - FOLLOWERS)


@pytest.mark.parametrize("ends", [(1, 5), (3, 4)])
@pytest.mark.parametrize("loading", [0.6, 1.3])
@pytest.mark.parametrize("keys", [[1, -1], [1, 1, -1], [1, -1] * 5 + [1]])
def test_extreme_scorers_whose_answers_form_a_cycle_are_not_taken_for_followers(
    keys, loading, ends
):
    rng = np.random.default_rng(0)
    leanings = (loading * rng.standard_normal((PEOPLE, 1)) + 0.3) * np.resize(keys, 40)
    assert not cycle_followers(rate(leanings + rng.normal(0, 0.6, (PEOPLE, 40))).clip(*ends)).any()


@pytest.mark.parametrize("ends", [(1, 5), (3, 4)])
@pytest.mark.parametrize("means", [[0.5, -0.5], [1, -1, 0.5, 0], [0, 1, 0.5, -0.5, 0.8]])
@pytest.mark.parametrize("branches", [1, 5])
def test_a_cycle_in_the_means_of_a_grid_has_no_followers(branches, means, ends):
    rng, columns = np.random.default_rng(0), np.arange(24 * branches)
    traits = rng.standard_normal((PEOPLE, 5))[:, columns % 5]
    rated = rate(0.5 * traits + np.resize(means, len(columns)) + rng.normal(0, 0.6, traits.shape))
    shown = columns // 24 == rng.integers(branches, size=(PEOPLE, 1))
    assert cycle_followers(np.where(shown, rated.clip(*ends), np.nan)).mean() <= 0.01


def test_a_cycle_is_followed_across_the_items_that_a_person_was_not_shown():
    rated, _ = keyed_in_turn(60, rng := np.random.default_rng(0))
    shown = rng.random(rated.shape) < 1 / 3
    rated[:FOLLOWERS] = shown.cumsum(axis=1)[:FOLLOWERS] % 5 + 1
    found = cycle_followers(np.where(shown, rated, np.nan))
    assert found[:FOLLOWERS].mean() > 0.95
    assert found[FOLLOWERS:].mean() < 0.01
