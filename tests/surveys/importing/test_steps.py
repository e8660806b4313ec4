"""A scale's steps are declared, given or beyond doubt. Otherwise the import asks."""

import re
import shlex

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from django.core.management import CommandError

from surveys.core.importing.plan import Use
from surveys.core.importing.proposal import propose
from surveys.core.instruments import load_inventory
from surveys.core.tables import read_source
from surveys.models import Study
from tests.surveys.importing.stored import dataset, people, question, ratings, scores

KEYS = "id,trait,key\na,T,+\nb,T,-"
BESIDE_AN_INVENTORY = "--items", "E1:E2", "--questions", "x", "--inventory", "ipip-markers-50"
AGREEMENT = ("Strongly agree", "Agree", "Neutral", "Disagree", "Strongly disagree")


@pytest.fixture
def scored(bring, keys):
    def run(table, *options, listed=KEYS):
        return bring(table, "--items", "a:b", "--keys", keys(listed), *options)

    return run


def spss(folder, rows, labels, names="ab"):
    table, path = pd.DataFrame(rows, columns=list(names)), folder / "data.sav"
    pyreadstat.write_sav(table, path, variable_value_labels=dict.fromkeys(names, labels))
    return path


@pytest.mark.parametrize(
    ("rows", "option", "expected"),
    [
        ("2,6\n6,5", "--scale a,b=1:7", [2, 4.5]),
        ("1,4\n3,2", "--scale a,b=1:5", [1.5, 3.5]),
        ("1,4\n5,3", "--scale a,b=1:5", [1.5, 4]),
        ("0,4\n3,2", "--scale a,b=0:4", [0, 2.5]),
        ("1,4\n7,3", "--scale a,b=1:7", [2.5, 6]),
        ("10,40\n50,30", "--scale a,b=10:50", [15, 40]),
        (
            "Strongly agree,Agree\nDisagree,Strongly disagree",
            "--order 'a,b=Strongly disagree|Disagree|Agree|Strongly agree'",
            [3, 3],
        ),
    ],
)
def test_unclear_steps_are_refused_with_the_option_to_pass(scored, rows, option, expected):
    with pytest.raises(CommandError, match=re.escape(f"pass `{option}`")):
        scored(f"a,b\n{rows}")
    assert not Study.objects.exists()
    scored(f"a,b\n{rows}", *shlex.split(option))
    assert scores("T") == expected


@pytest.mark.parametrize(
    "wording",
    [
        "Almost never|Sometimes|Often|Almost always",
        "Never|Sometimes|Often|Always",
        "Not at all|Somewhat|Moderately so|Very much so",
        "Not true|Somewhat true|Certainly true",
        "Very slightly or not at all|A little|Moderately|Quite a bit|Extremely",
        "Disagree strongly|Disagree a little|Neutral; no opinion|Agree a little|Agree strongly",
        "I disagree a lot|I disagree a little|I neither agree nor disagree|I agree a little"
        "|I agree a lot",
    ],
)
def test_a_common_wording_gets_its_own_steps_and_no_others(scored, wording):
    words = wording.split("|")
    scored([["a", "b"], *zip(words * 5, words[::-1] * 5, strict=True)])
    assert scores("T") == list(range(1, len(words) + 1)) * 5


def test_one_scales_zero_stays_out_of_another(bring, keys):
    table = [["a", "b", "c"], *([1 + n % 5, 5 - n % 5, n % 4] for n in range(20))]
    bring(table, "--items", "a:c", "--keys", keys(f"{KEYS}\nc,U,+"))
    assert (scores("T")[:5], scores("U")[:4]) == ([1, 2, 3, 4, 5], [0, 1, 2, 3])


def test_a_few_answers_that_end_below_another_scales_are_asked_about(bring, keys):
    table, listed = "a,b,c\n1,4,7\n5,3,1", keys(f"{KEYS}\nc,U,+")
    with pytest.raises(CommandError, match="answers to T do not show"):
        bring(table, "--items", "a:c", "--keys", listed)
    bring(table, "--items", "a:c", "--keys", listed, "--scale", "1:7", "--scale", "a:b=1:6")
    assert scores("T") == [2, 4.5]


def test_a_rare_zero_is_no_step_though_1_is_rare_too(scored):
    with pytest.raises(CommandError, match=r"holds 0, but .* `--missing a,b=0`"):
        scored([["a", "b"], [1, 5], *ratings(98, 2, low=2), [0, 3]])


@pytest.mark.parametrize("is_step", [True, False])
def test_an_uncommon_zero_is_a_step_only_if_it_goes_with_low_answers(bring, keys, is_step):
    rng = np.random.default_rng(0)
    levels = (rng.normal(size=(300, 1)) * [1, -1, 1, 1] + rng.normal(size=(300, 4))) * 0.8
    rows = np.clip(np.round(levels + 2), 0, 4).astype(int)
    if not is_step:
        rows = np.where(rng.random(rows.shape) < 0.09, 0, np.maximum(rows, 1))
    table = [[*"abcd"], *rows.tolist()]
    options = "--items", "a:d", "--keys", keys(f"{KEYS}\nc,T,+\nd,T,+")
    if is_step:
        assert "run from 0 to 4" in bring(table, *options)
    else:
        with pytest.raises(CommandError, match=r"`--missing a:d=0`.*`--scale a:d=0:4`"):
            bring(table, *options)


def test_labels_declare_steps_that_nobody_chose(scored, tmp_path):
    scored(spss(tmp_path, [[1, 6], [4, 9]], {1: "Never", 7: "Always", 9: "Don't know"}))
    assert scores("T")[0] == 1.5
    assert list(question("b").points.values()) == [1, 2, 3, 4, 5, 6, 7]


def test_an_inventory_keeps_the_files_labels_and_scores_by_them(bring, tmp_path):
    path = spss(tmp_path, [[1, 5], [4, 2]], dict(enumerate(AGREEMENT, 1)), ("E1", "E2"))
    bring(path, "--items", "E1,E2", "--inventory", "ipip-markers-50")
    assert (scores("E"), question("E1").labels[1]) == ([5, 2], "Strongly agree")


def test_keys_make_facets_and_outcomes_beside_an_inventory(bring, keys):
    listed = keys("id,trait,key\nE1,Lively,+\nE2,Lively,-\nx,Mood,+\ny,Mood,-\ny,Low,+")
    options = "--items", "E1:E3", "--questions", "x,y", "--inventory", "ipip-markers-50"
    bring("E1,E2,E3,x,y\n5,2,3,0,3", *options, "--keys", listed, "--scale", "x,y=0:3")
    scales = dataset().questionnaire.scales
    assert {scale.key: (scores(scale.key)[0], scale.purpose) for scale in scales} == {
        "E": (4, "predictor"),
        "Lively": (4.5, "predictor"),
        "Mood": (0, "outcome"),
        "Low": (3, "outcome"),
    }


@pytest.mark.parametrize("name", ["E", "Extraversion", "Lively"])
def test_a_scale_in_both_the_keys_and_the_inventory_is_scored_once(bring, keys, name):
    listed = keys(f"id,trait,key\nE2,{name},-\nE1,{name},+")
    said = bring("E1,E2,x\n5,2,1", *BESIDE_AN_INVENTORY, "--keys", listed)
    assert "so it is scored once, as E" in said
    assert ([scale.key for scale in dataset().questionnaire.scales], scores("E")) == (["E"], [4.5])


@pytest.mark.parametrize("name", ["E", "extraversion"])
def test_two_keyings_under_one_name_are_refused(bring, keys, name):
    listed = keys(f"id,trait,key\nE1,{name},+\nE2,{name},+")
    with pytest.raises(CommandError, match="with different items or keys"):
        bring("E1,E2,x\n5,2,1", *BESIDE_AN_INVENTORY, "--keys", listed)


@pytest.mark.parametrize(
    ("rows", "options"), [("7,1", ()), ("7,1", ("--scale", "1:7")), ("4,2", ("--scale", "1:7"))]
)
def test_a_later_file_on_other_steps_is_refused(scored, bring, rows, options):
    scored("a,b\n1,4\n5,3", "--scale", "1:5")
    with pytest.raises(CommandError, match="Scoring page"):
        bring(f"a,b\n{rows}", *options)
    assert scores("T") == [1.5, 4]


def test_a_lowest_step_that_few_chose_may_not_be_the_first(scored):
    with pytest.raises(CommandError, match="do not show which steps were offered"):
        scored([["a", "b"], [1, 2], *ratings(60, 2, low=2, high=10)])


@pytest.mark.parametrize(
    ("first", "later"), [((1, 7), (1, 5)), ((0, 4), (1, 4)), ((-3, 3), (-2, 2))]
)
def test_a_later_file_of_bare_numbers_on_fewer_steps_is_refused(scored, bring, first, later):
    steps = "--scale={}:{}".format(*first)
    scored([["a", "b"], *ratings(40, 2, 0, *first)], steps)
    wave = [["a", "b"], *ratings(60, 2, 1, *later)]
    with pytest.raises(CommandError, match="stop sharply at {} and {}.*fewer steps".format(*later)):
        bring(wave)
    assert people().count() == 40
    bring(wave, steps)
    assert people().count() == 100


def test_a_built_study_refuses_a_file_on_fewer_steps(bring, study):
    with pytest.raises(CommandError, match=r"run from 1 to 5, but .* stop sharply at 1 and 4"):
        bring([["neo_E1", "neo_E2"], *ratings(60, 2, high=4)], study="s")


def test_later_answers_that_thin_out_or_come_from_few_people_are_taken(scored, bring):
    scored([["a", "b"], *ratings(40, 2, high=7)])
    bring([["a", "b"], [1, 4], *[[5, 5]] * 8])
    bring([["a", "b"], *[[1, 2]] * 40, *[[3, 4]] * 40, *[[2, 5]] * 12])
    assert people().count() == 141


def test_a_dry_run_shows_the_steps_and_the_blanks_and_stores_nothing(scored, capsys):
    scored("a,b\n1,4\n5,9", "--missing", "b=9", "--scale", "1:5", "--dry-run")
    shown = capsys.readouterr().out
    assert "Reversed: b. Steps: 1 | 2 | 3 | 4 | 5." in shown
    assert "No answer in b: 9 (1)." in shown
    assert not people().exists()


@pytest.mark.parametrize("step", [1, 6])
def test_a_long_grid_that_shares_items_with_an_inventory_is_proposed_whole(step):
    names = [f"You [Own item {n}]" for n in range(120)]
    shared = [f"You [{item.text}]" for item in load_inventory("ipip-neo-50").items[:20]]
    names[: 20 * step : step] = shared
    table = pd.DataFrame(ratings(30, 121), columns=[*names, "Satisfied?"])
    plan = propose(read_source(table.to_csv(index=False).encode(), "a.csv")).plan
    assert (plan.columns(Use.ITEM), plan.inventory) == (names, None)


def test_an_item_with_a_labelled_9_is_proposed_with_its_scale(tmp_path):
    labels = dict(enumerate(AGREEMENT, 1)) | {9: "No opinion"}
    path = spss(tmp_path, [*ratings(30, 3), [1, 9, 1]], labels, "abc")
    assert propose(read_source(path.read_bytes(), path.name)).plan.columns(Use.ITEM) == [*"abc"]
