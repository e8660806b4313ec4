from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analysis.core.fusion import searches, suggestions
from analysis.core.fusion.groups import checked_groups, merged, parse_groups, spell_groups
from analysis.core.fusion.presets import PRESETS, preset_for
from analysis.core.prediction import live
from analysis.core.prediction.targets import Group, grouping_of, make_target
from surveys.core.errors import InputError
from surveys.core.instruments import load_template
from surveys.core.question import Option, Question


def question_of(*values, ordered=False):
    options = [
        Option(code=code, label=value, source_value=value, declines=value == "skip")
        for code, value in enumerate(values, start=1)
    ]
    return Question(key="q", text="Q", options=options, ordered=ordered)


def labels_of(*counts):
    return np.repeat(np.arange(len(counts)), counts)


@pytest.mark.parametrize(
    ("values", "text", "codes"),
    [
        (["0", "10", "20", "30"], " 0 + 20, 10+30 ", [(1, 3), (2, 4)]),
        (["1.0", "2.0", "3.0"], "1.0+2.0,3.0", [(1, 2), (3,)]),
        (["18-64", "65+", "Yes, often", "no"], "65++18-64,Yes, often+NO", [(2, 1), (3, 4)]),
        (["a", "A", "b"], "A+B", [(2, 3)]),
        (["none", "some", "all"], "none+some", [(1, 2)]),
        (["1", "2", "3"], "None", []),
    ],
)
def test_groups_are_read_in_the_options_own_values(values, text, codes):
    assert [group.codes for group in parse_groups(question_of(*values), text)] == codes


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("1+9", "'9' is not an option"),
        ("", "missing"),
        ("1++2", "missing"),
        ("1+2,2+3", "2 appears twice"),
        ("1+2+3", "nothing to predict"),
        ("1+skip", "counts as no answer"),
        ("1,2", "merges nothing"),
    ],
)
def test_bad_groups_name_their_cause(text, problem):
    question = question_of("1", "2", "3", "skip")
    with pytest.raises(InputError, match=problem):
        checked_groups(question, parse_groups(question, text))


@given(
    st.lists(st.integers(0, 3), min_size=3, max_size=12).filter(lambda x: 1 < len({*x}) < len(x))
)
def test_spelling_groups_and_reading_them_again_changes_nothing(group_of_option):
    question = question_of(*(f"{place}, or {place}+" for place in range(len(group_of_option))))
    codes = [np.flatnonzero(np.equal(group_of_option, group)) + 1 for group in {*group_of_option}]
    groups = checked_groups(question, [Group("", tuple(each.tolist())) for each in codes])
    assert parse_groups(question, spell_groups(question, groups)) == groups


def test_presets_follow_the_wording_wherever_the_options_stand():
    questionnaire = load_template("persense")
    for key in PRESETS:
        assert checked_groups(
            questionnaire.question(key), preset_for(questionnaire.question(key))
        ), key
    ban = questionnaire.question("travel_ban")
    labels = [option.label for option in ban.substantive_options]
    shuffled = question_of(*(labels[at] for at in (1, 3, 0, 2))).replace(key=ban.key)
    assert preset_for(shuffled) == [Group("Supports", (3, 4)), Group("Opposes", (1, 2))]
    assert preset_for(question_of("Reworded", *labels[1:]).replace(key=ban.key)) == []


def test_rare_options_join_each_other_or_on_a_scale_their_neighbour():
    labels = labels_of(3, 50, 40, 4, 3)
    assert searches.pool_rare(None, labels, 5, False) == [[0, 4, 3], [1], [2]]
    assert searches.pool_rare(None, labels, 5, True) == [[0, 1], [2], [3, 4]]


@given(st.lists(st.integers(1, 40), min_size=3, max_size=7))
def test_no_split_is_more_even_than_the_balanced_one(counts):
    def gap(half):
        return abs(2 * sum(counts[label] for label in half) - sum(counts))

    classes = range(len(counts))
    half, _ = searches.balance(None, labels_of(*counts), len(counts), False)
    assert gap(half) == min(gap(way) for size in classes for way in combinations(classes, size))


def test_options_chosen_by_the_same_kind_of_person_are_joined():
    labels = labels_of(80, 80, 80, 80, 80)
    trait = np.array([-1.5, 1.5, -1.5, 1.5, 0])[labels]
    items = trait[:, None] + np.random.default_rng(1).standard_normal((400, 12))
    assert searches.join_alike(items, labels, 5, False) == [[0, 2], [1, 3], [4]]
    assert searches.join_alike(items, labels, 5, True) == [[0], [1], [2], [3], [4]]


@given(
    classes=st.integers(3, 30),
    used=st.integers(1, 30),
    items=st.integers(0, 8),
    missing=st.sampled_from([0, 0.5, 1]),
    ordered=st.booleans(),
    seed=st.integers(0, 999),
)
def test_every_search_returns_a_partition(classes, used, items, missing, ordered, seed):
    rng = np.random.default_rng(seed)
    labels, answers = rng.integers(min(used, classes), size=40), rng.normal(size=(40, items))
    answers[rng.random(answers.shape) < missing] = np.nan
    for search in searches.SEARCHES.values():
        found = search(answers, labels, classes, ordered)
        members = [label for group in found for label in group]
        assert len(found) >= 2
        assert all(found)
        assert (members if ordered else sorted(members)) == list(range(classes))


def test_a_search_that_fits_noise_earns_nothing(monkeypatch):
    def by_first_trait(items, labels, classes, ordered):
        order = np.argsort([items[labels == label, 0].sum() for label in range(classes)]).tolist()
        return [order[: classes // 2], order[classes // 2 :]]

    monkeypatch.setattr(suggestions, "SEARCHES", {"greedy": by_first_trait})
    question, honest, naive = question_of(*map(str, range(50))), [], []
    for seed in range(6):
        rng = np.random.default_rng(seed)
        items = rng.normal(size=(200, 1)) + 0.3 * rng.normal(size=(200, 8))
        codes = rng.integers(1, 51, 200)
        [found] = suggestions.suggest(items, question, codes, seed=0)
        target = make_target(question, codes, found.groups)
        scores = live.cross_validate_one(items, target, seed=0).scores
        honest.append(found.gain)
        naive.append(scores.accuracy - scores.baseline_accuracy)
    assert np.mean(honest) < 0.02 < 0.06 < np.mean(naive)


def test_a_real_link_is_suggested_with_its_gain():
    rng, question = np.random.default_rng(0), question_of(*"abcd")
    codes = rng.integers(0, 5, 300)  # 0 is no answer
    items = (codes % 2)[:, None] + rng.normal(size=(300, 10))
    found = {each.reason: each for each in suggestions.suggest(items, question, codes, seed=0)}
    assert "rare" not in found
    assert found["alike"].groups == (merged(question, (1, 3)), merged(question, (2, 4)))
    assert grouping_of(found["alike"].groups) == "1+3,2+4"
    assert found["alike"].gain_low > 0.25
