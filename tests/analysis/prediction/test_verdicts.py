from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from analysis.core.prediction import live, verdicts
from analysis.core.prediction.explanations import explain
from analysis.core.prediction.frames import covariates_from, targets_from, verdict_table
from analysis.core.prediction.ladder import Rung
from analysis.core.prediction.overlap import Overlap
from analysis.core.prediction.sample import Sample
from analysis.core.prediction.scrutiny import Cause, scrutinise
from analysis.core.prediction.significance import LinkEvidence, weigh_evidence
from analysis.core.prediction.tails import hommel
from analysis.core.prediction.verdicts import Stopping
from surveys.core.errors import InputError
from surveys.core.instruments import load_template
from surveys.core.question import Question, Role
from tests.analysis.prediction.people import driven_by, rate, sample, target_of


def mixed(people, seed=0):
    """Forty items of five traits. Half are reversed, and some are easier to agree with."""
    rng = np.random.default_rng(seed)
    traits = rng.standard_normal((people, 5))
    signal = traits[:, rng.permutation(40) % 5] * rng.permutation([-1, 1] * 20)
    leanings = 0.55 * signal + 0.6 * rng.standard_normal((people, 40)) + rng.normal(0.2, 0.5, 40)
    return leanings, traits, rng


def examined(items, answers, background=None):
    """Each question's verdict, and the reasons for it."""
    everyone = Sample.everyone(items, covariates_from(pd.DataFrame(background)))
    targets = targets_from(pd.DataFrame(answers))
    folds = live.fit_folds(everyone.items, targets, seed=0)
    reasons = scrutinise(everyone, targets, folds, questions=len(targets))
    return verdicts.judge(everyone, targets, seed=0), reasons


@pytest.mark.parametrize(
    ("people", "shares"),
    [(45, [0.5, 0.5]), (120, [0.97, 0.03]), (120, [0.6, 0.3, 0.08, 0.02]), (1200, [0.5, 0.4, 0.1])],
)
def test_small_p_values_are_rare_when_there_is_no_link(people, shares):
    items, traits, rng = sample(people)
    targets = []
    for number in range(300):
        codes = rng.choice(len(shares), people, p=shares) + 1
        codes[: len(shares)] = np.arange(len(shares)) + 1
        codes = rng.permutation(codes)
        # Who answers may depend on personality without what they answer doing so.
        codes[traits[:, 0] > 1] = 0
        targets.append(target_of(codes, ordered=number % 2 == 0, options=len(shares)))
    tested = [each for each in weigh_evidence(Sample.everyone(items), targets) if each]
    assert len(tested) > 250
    assert np.mean([each.fixed_p <= 0.05 for each in tested]) < 0.08
    assert min(each.fixed_p for each in tested) > 1e-4
    assert max(each.log_e for each in tested) < np.log(300)


@pytest.mark.parametrize("people", [250, 1200])
def test_planted_links_are_found_and_nothing_else(people):
    items, traits, rng = sample(people)
    planted = [driven_by(traits[:, 0], 0.45, rng), driven_by(items[:, 7], 0.4, rng)]
    few = np.where(np.arange(people) < 29, planted[0], 0)
    alike = np.ones(people)
    noise = [rng.integers(1, 4, people) for _ in range(6)]
    targets = [*map(target_of, [*planted, few, alike, *noise])]
    findings = verdicts.judge(Sample.everyone(items), targets, seed=0)
    expected = ["predictable"] * 2 + ["too few"] * 2 + ["no evidence"] * 6
    assert [finding.verdict for finding in findings] == expected
    assert findings[0].decision.p_adjusted == pytest.approx(8 * findings[0].decision.p_value, 0.2)
    assert findings[2].scores is findings[2].skill_beyond is None


def test_a_link_through_the_background_is_explained_by_it():
    leanings, traits, rng = mixed(600)
    age = np.exp(3.3 + 0.25 * (traits[:, 0] + 0.6 * rng.standard_normal(600)))
    background = {"hand": rng.choice(["left", "right", None], 600), "age": age}
    answers = {"married": rng.random(600) < (age > 30) * 0.8, "own": rate(traits[:, 1])}
    (married, own), (why, why_own) = examined(rate(leanings), answers, background)
    assert (married.verdict, own.verdict) == ("no evidence", "predictable")
    assert abs(married.skill_beyond) < 0.02 < 0.1 < married.scores.skill
    assert (why.explained_away.cause, why.explained_away.variable) == (Cause.BACKGROUND, "age")
    assert why.ladder[Rung.BACKGROUND].value > 0.4
    steps = why_own.ladder
    assert steps[Rung.ITEMS].value - steps[Rung.HABITS].value == pytest.approx(own.skill_beyond)
    assert why_own.explained_away is None
    path = list(why_own.log_e_by_people.values())
    assert path[0] < path[4] < path[-1]


def test_a_link_through_habits_is_explained_by_them():
    leanings, _, rng = mixed(400)
    agreeing, extreme = rng.normal(0, 0.35, (400, 1)), rng.lognormal(0, 0.5, (400, 1))
    rated = rate(np.hstack([leanings, rng.standard_normal((400, 4))]) * extreme + agreeing)
    findings, reasons = examined(rated[:, :40], rated[:, 40:])
    assert {each.verdict for each in findings} == {"no evidence"}
    assert min(each.scores.skill for each in findings) > 0.02
    assert {each.explained_away.cause for each in reasons} == {Cause.HABITS}


def test_very_strong_agreeing_does_not_pass_for_a_scale_keyed_one_way():
    leanings, _, rng = mixed(400)
    rated = rate(
        np.hstack([leanings, rng.standard_normal((400, 4))]) + rng.normal(0, 0.55, (400, 1))
    )
    table = verdict_table(pd.DataFrame(rated[:, :40]), pd.DataFrame(rated[:, 40:]))
    assert set(table["verdict"]) == {"no evidence"}
    assert table["skill"].min() > 0.02


@pytest.mark.parametrize("reversed_items", [20, 8])
@pytest.mark.parametrize("agreeing", [0.3, 0.6, 1.0])
def test_agreeing_of_any_strength_makes_no_link_and_hides_none(agreeing, reversed_items):
    people, rng = 3000, np.random.default_rng(7)
    keys = np.eye(5)[np.arange(40) % 5] * np.where(np.arange(40) < reversed_items, -1, 1)[:, None]
    traits, habit = rng.standard_normal((people, 5)), rng.normal(0, agreeing, (people, 1))
    leanings = 0.6 * traits @ keys.T + rng.normal(0, 0.6, 40) + rng.normal(0, 0.6, (people, 40))
    answers = rng.standard_normal((people, 41)) + habit
    answers[:, 0] += 0.25 * traits[:, 0]
    everyone = Sample.everyone(rate(leanings + habit), keys=keys)
    real, *false = weigh_evidence(everyone.informative, targets_from(pd.DataFrame(rate(answers))))
    assert real.fixed_p < 1e-3
    assert min(hommel([each.fixed_p for each in false])) > 0.05
    assert np.mean([each.fixed_p < 0.05 for each in false]) <= 0.1


def test_saying_yes_whatever_is_asked_makes_no_link():
    leanings, _, rng = mixed(3000)
    rated = rate(np.hstack([leanings + rng.normal(0, 0.5, 40), rng.standard_normal((3000, 10))]))
    says_yes = rng.random(rated.shape) < rng.uniform(0, 0.6, (3000, 1))
    rated = np.where(says_yes, rng.integers(4, 6, rated.shape), rated)
    everyone = Sample.everyone(rated[:, :40]).informative
    tested = weigh_evidence(everyone, targets_from(pd.DataFrame(rated[:, 40:])))
    assert not everyone.agreement.is_strong
    assert min(hommel([each.fixed_p for each in tested])) > 0.05


@pytest.mark.parametrize("style", ["one column", "pattern", "random"])
def test_people_who_ignore_the_items_make_no_finding(style):
    leanings, _, rng = mixed(400)
    rated = rate(np.hstack([leanings, rng.normal(1, 0.6, (400, 8))]))
    rated[:40] = {
        "one column": rng.integers(1, 6, (40, 1)),
        "pattern": np.resize([1, 2, 3, 4, 5, 4, 3, 2], 48),
        "random": rng.integers(1, 6, (40, 48)),
    }[style]
    table = verdict_table(pd.DataFrame(rated[:, :40]), pd.DataFrame(rated[:, 40:]))
    assert set(table["verdict"]) == {"no evidence"}
    kept = Sample.everyone(rated[:, :40]).informative.rows
    assert kept.tolist() == list(range(0 if style == "random" else 40, 400))


@pytest.mark.parametrize("count", [5, 10, 40])
@pytest.mark.parametrize("shares", [None, [0.2] * 5, [0.08, 0.25, 0.34, 0.25, 0.08]])
def test_careless_people_make_no_link_and_hide_none_on_a_scale_of_any_length(count, shares):
    """Without `shares`, each ticks one column."""
    people, careless, rng = 2000, 280, np.random.default_rng(3)
    keys = np.where(np.arange(count) % 2, -1, 1)[:, None]
    trait = rng.standard_normal(people)
    items = (0.6 * trait[:, None] + 0.5) * keys.T + rng.normal(0, 0.6, (people, count))
    answers = rng.normal(0.8, 0.7, (people, 9))
    answers[:, 0] += 0.4 * trait
    rated = rate(np.hstack([items, answers]))
    rated[:careless] = 1 + rng.choice(5, (careless, count + 9 if shares else 1), p=shares)
    everyone = Sample.everyone(rated[:, :count], keys=keys).informative
    real, *false = weigh_evidence(everyone, targets_from(pd.DataFrame(rated[:, count:])))
    assert real.fixed_p < 0.01
    assert min(hommel([each.fixed_p for each in false])) > 0.05


@pytest.mark.parametrize(("people", "others"), [(150, 0), (150, 10), (1500, 10)])
def test_an_effect_of_age_that_differs_by_gender_makes_no_link_and_hides_none(people, others):
    leanings, traits, rng = mixed(people)
    age, gender = rng.integers(18, 70, people), rng.choice([-1, 1], people)
    crossed = (gender * (age - age.mean()) / age.std())[:, None]
    leanings[:, :8] += 0.7 * crossed * np.resize([1, -1], 8)
    answers = 0.7 * np.hstack([traits[:, :1], *[crossed] * 6]) + rng.normal(0, 0.6, (people, 7))
    background = {f"other{n}": rng.choice(["a", "b", "c", None], people) for n in range(others)}
    known = covariates_from(pd.DataFrame(background | {"age": age, "gender": gender}))
    everyone = Sample.everyone(rate(leanings), known)
    real, *false = weigh_evidence(everyone, targets_from(pd.DataFrame(rate(answers))))
    assert real.fixed_p < 1e-3
    assert min(hommel([each.fixed_p for each in false])) > 0.05


@pytest.mark.parametrize(("count", "reversed_items"), [(4, 0), (10, 0), (30, 0), (12, 2)])
def test_a_scale_keyed_mostly_one_way_keeps_its_trait_and_its_people(count, reversed_items):
    rng = np.random.default_rng(1)
    trait = rng.standard_normal(300)
    items = rate(1.3 * trait[:, None] - 0.8 + 0.6 * rng.standard_normal((300, count)))
    items[:, :reversed_items] = 6 - items[:, :reversed_items]
    assert len(Sample.everyone(items).informative) == 300
    row = verdict_table(pd.DataFrame(items), pd.DataFrame(driven_by(trait, 0.5, rng))).iloc[0]
    assert (row["verdict"], row["may_be_habit"]) == ("predictable", not reversed_items)
    assert row["skill_beyond"] > (0.5 if reversed_items else 0.7) * row["skill"]


def test_items_that_ask_the_same_thing_are_found_by_topic_and_wording():
    form = load_template("persense")
    items = form.with_role(Role.ITEM)
    overlap = Overlap(items)
    assert {items[at].key for at in overlap.of(form.question("party_values"))} == {
        "neo_O3",
        "neo_O10",
    }
    assert overlap.of(form.question("backyard").replace(topic="")) == overlap.of(
        form.question("party_values")
    )
    assert overlap.of(form.question("backyard")) == ()
    assert overlap.of(form.question("backyard").replace(text=items[4].text.upper())) == (4,)
    alike = [Question(key=f"i{n}", text=f"I{n}", topic="work", role="text") for n in range(6)]
    assert Overlap(alike).of(form.question("job_opening")) == ()


def test_the_way_of_stopping_decides_the_test():
    evidence = [
        LinkEvidence(1e-9, 12),
        LinkEvidence(1e-9, 12),
        LinkEvidence(1e-3, 3),
        LinkEvidence(0.022, 0),
    ]
    evidence += [LinkEvidence(0.9, -2), None]

    def decided(stopping):
        found = verdicts.decide(evidence, [True, False, True, True, True, False], stopping)
        return [f"{each.verdict}{' trend' * each.trend}" for each in found]

    yes, no = "predictable", "no evidence"
    assert decided(Stopping.FIXED) == [yes, no, yes, yes, no, "too few"]
    assert decided(Stopping.PLANNED) == [yes, no, yes, no, no, "too few"]
    assert decided(Stopping.ANYTIME) == [yes, no, f"{no} trend", no, no, "too few"]


def test_hommels_correction_is_closed_testing_by_simes():
    for seed in range(20):
        p = np.random.default_rng(seed).random(6) ** 3
        sets = [list(each) for size in range(1, 7) for each in combinations(range(6), size)]
        simes = [(len(s) * np.sort(p[s]) / np.arange(1, len(s) + 1)).min() for s in sets]
        worst = [max(v for s, v in zip(sets, simes, strict=True) if at in s) for at in range(6)]
        assert hommel(p) == pytest.approx(worst)


@pytest.mark.parametrize(("people", "count"), [(0, 25), (5, 25), (31, 60), (60, 0), (60, 1)])
def test_odd_tables_get_verdicts(people, count):
    rng = np.random.default_rng(0)
    items = pd.DataFrame(rng.choice([1, 2, 3, 4, np.nan], (people + 1, count)))
    answers = pd.DataFrame({"a": rng.integers(0, 3, people + 1)})
    background = answers.assign(name=answers.index.astype(str), empty=np.nan, same=1)
    for given in (items, items * 0, items * np.nan):
        table = verdict_table(given, answers, background, collecting=True)
        assert table["verdict"].item() == ("too few" if people < 30 else "no evidence")


def test_frames_whose_rows_do_not_line_up_are_refused():
    frame = pd.DataFrame({"a": range(40)})
    with pytest.raises(InputError, match="answers must have the same index"):
        verdict_table(frame, frame[::-1])
    with pytest.raises(InputError, match="background must have the same index"):
        verdict_table(frame, frame, frame[1:])


def test_explanations_name_what_was_planted():
    items, traits, rng = sample(400)
    scores = np.stack([items[:, :6].mean(axis=1), items[:, 6:].mean(axis=1)], axis=1)
    targets = [
        target_of(driven_by(traits[:, 0], 0.7, rng)),
        target_of(driven_by(items[:, 9], 0.7, rng)),
        target_of(rng.integers(1, 4, 400)),
    ]
    by_trait, by_item, by_nothing = explain(
        items, scores, targets, live.fit_folds(items, targets, seed=0), seed=0
    )

    assert all(feature.column < 6 for feature in by_trait.importances[:4])
    assert not by_trait.one_item_does_the_work
    first, second = by_trait.by_trait
    assert first.gaps[0] < -0.15 < 0.15 < first.gaps[4]
    assert abs(second.gaps).max() < 0.15
    assert np.sum(first.counts, axis=1) == pytest.approx(400 / 3, rel=0.2)
    assert by_trait.curve.people == [72, 144, 252, 360]
    assert by_trait.curve.skills[0].value < by_trait.skill.value

    leader = by_item.importances[0]
    assert (leader.column, leader.stable_in) == (9, 10)
    assert leader.favours >= 3
    assert by_item.one_item_does_the_work

    assert by_nothing.curve.added.value < 0.002
