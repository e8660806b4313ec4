import json
from dataclasses import asdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from analysis.core.evaluation import assign_folds
from analysis.core.inference.analyses import analyse
from analysis.core.inference.specification import Specification
from surveys.core.question import IMPORTED, Question
from surveys.core.subgroups import read_subgroup
from tests.analysis.statistics.trial import ITEMS, TRIAL, YES_FIRST, dataset_of, trial_columns
from tests.experiment import options

PEOPLE = trial_columns()
KEYS = ["E", "age", "gender", "school", "frame", "risk", "again"]


def run(kind, columns=PEOPLE, subgroup="", floor=0, **method):
    asked = Specification(method={"kind": kind, **method}, subgroup=read_subgroup(subgroup, TRIAL))
    return analyse(asked, dataset_of(columns), floor=floor)


def regress(outcome, *steps, **more):
    return run("regression", outcome=outcome, steps=steps, **more)


def changed(key, values):
    """With the first people's answers replaced."""
    return PEOPLE | {key: np.concatenate([values, PEOPLE[key][len(values) :]])}


def test_a_planted_interaction_is_found_with_its_slopes():
    result = regress("risk", ["frame", "E"], interactions=[["frame", "E"]])
    product = result.records[-1]
    assert (product["step"], product["term"]) == (2, "frame=Loss:E")
    assert product["low"] < 5 < product["high"]
    heading, gain, loss = result.tables[-1].rows
    assert (heading, gain[0], loss[0]) == (["Extraversion"], "Frame: Gain", "Frame: Loss")
    assert float(loss[1]) == pytest.approx(5, abs=1)
    assert float(gain[-1]) > 0.05
    assert "The simple slope of Extraversion was b = " in result.sentence


def test_every_step_uses_the_same_people():
    result = regress("risk", ["age"], ["gender"])
    assert {one["n"] for one in result.records} == {(PEOPLE["gender"] != 4).sum()}


def test_the_held_out_r2_is_that_of_people_who_were_not_fitted():
    y, x = PEOPLE["risk"], np.column_stack([PEOPLE["age"], PEOPLE["school"]])
    folds = PredefinedSplit(assign_folds(y, seed=0))
    model, mean = (cross_val_predict(LinearRegression(), one, y, cv=folds) for one in (x, 0 * x))
    found = regress("risk", ["age", "school"]).records[0]
    assert found["held_out_r2"] == pytest.approx(
        1 - ((y - model) ** 2).sum() / ((y - mean) ** 2).sum()
    )
    assert found["held_out_r2"] < 0 < found["r2"]


def test_yes_is_the_class_that_is_modelled_wherever_it_stands():
    turned = Question(key="again", text="Again", options=options("Yes", "No"))
    form = TRIAL.replace(questions=[turned if q.key == "again" else q for q in TRIAL.questions])
    asked = Specification(method={"kind": "regression", "outcome": "again", "steps": [["E"]]})
    found = analyse(asked, dataset_of(PEOPLE | {"again": 3 - PEOPLE["again"]}, form))
    assert found.records == regress("again", ["E"]).records


def test_imported_background_codes_are_categories_unless_asked_otherwise():
    imported = [one.replace(origin=IMPORTED) for one in TRIAL.questions]
    dataset = dataset_of(PEOPLE, TRIAL.replace(questions=imported))

    def terms(**coding):
        method = {"kind": "regression", "outcome": "risk", "steps": [["school", "e1"]], **coding}
        return [one["term"] for one in analyse(Specification(method=method), dataset).records[1:]]

    assert terms() == ["school=Secondary", "school=Degree", "e1"]
    assert terms(numeric=["school"], categorical=["e1"])[:2] == ["school", "e1=2"]


def test_a_unit_changes_b_and_nothing_else():
    plain, huge = (
        regress("again", ["E", "age"], columns=PEOPLE | {"age": ages}).records[-1]
        for ages in (PEOPLE["age"], 1.7e9 + PEOPLE["age"] * 1e4)
    )
    assert huge["b"] * 1e4 == pytest.approx(plain["b"])
    for name in ("beta", "p", "r2", "held_out_r2"):
        assert huge[name] == pytest.approx(plain[name])


@pytest.mark.parametrize(
    ("outcome", "step", "more", "cause"),
    [
        ("risk", ["E", *ITEMS], {}, "e3 follows exactly from Extraversion, e1, and e2"),
        ("E", ITEMS, {}, "add up to Extraversion exactly"),
        ("again", ["E", "frame"], {"columns": PEOPLE | {"again": PEOPLE["frame"]}}, "Loss tells"),
        (
            "again",
            ["E", "gender"],
            {"columns": PEOPLE | {"again": np.where(PEOPLE["gender"] == 3, 2, PEOPLE["again"])}},
            "Gender: Other tells some people’s answer",
        ),
        ("risk", ["E"], {"columns": trial_columns(11)}, "needs at least 12"),
        ("risk", ["frame"], {"subgroup": "frame == 'Gain'"}, "the same Frame"),
        ("risk", ["E"], {"subgroup": "age > 99"}, "Nobody"),
        ("gender", ["E"], {}, "3 answers without an order"),
        ("risk", ["height"], {}, "no scale, number or choice 'height'"),
    ],
)
def test_what_cannot_be_fitted_gets_a_plain_message(outcome, step, more, cause):
    assert cause in regress(outcome, step, **more).obstacle


def test_a_steep_logistic_slope_is_not_taken_for_separation():
    noisy = PEOPLE["age"] + np.random.default_rng(0).logistic(size=200) * 1.5
    slope = regress("again", ["age"], columns=PEOPLE | {"again": 1 + (noisy > 40)}).records[-1]
    assert slope["low"] < 1 / 1.5 < slope["high"]


def test_overlapping_predictors_are_pointed_out():
    near = PEOPLE | {"risk": PEOPLE["age"] + PEOPLE["school"]}
    assert "variance inflation" in regress("E", ["age", "risk"], columns=near).warnings[0]
    assert "shares items with e1" in regress("E", ["e1"]).warnings[0]
    assert not regress("risk", ["E", "gender"]).warnings


def test_a_category_of_one_has_no_error_and_leaves_the_others_theirs():
    lone = PEOPLE | {"gender": np.array([3] + [1, 2] * 99 + [1])}
    found, without = (
        {one["term"]: one for one in regress("risk", ["E", "gender"], columns=lone, **more).records}
        for more in ({}, {"subgroup": "gender != 'Other'"})
    )
    assert found["gender=Other"]["se"] is None
    for name in ("b", "se", "p", "delta_p"):
        assert found["E"][name] == pytest.approx(without["E"][name])


def test_the_sample_points_out_impossible_ages_and_keeps_them():
    result = run("sample", changed("age", [228, 350, 95]))
    assert result.warnings[0].startswith("Age has 2 values that cannot be right: 228 and 350.")
    assert (len(result.warnings), result.records[0]["max"]) == (1, 350)
    assert sum(people for _, people in result.charts[0].rows) == 198
    far = run("sample", changed("risk", [999]), variables=["risk"])
    assert "1 value that lies far from all the others: 999" in far.warnings[0]


def test_a_subgroup_is_the_same_as_having_only_those_people():
    older = {key: values[PEOPLE["age"] >= 40] for key, values in PEOPLE.items()}
    result = run("correlations", subgroup="age >= 40")
    assert result.records == run("correlations", older).records
    assert f"{len(older['age'])} of 200 participants for whom age is at least 40" in result.sentence


def test_a_floor_hides_single_answers_and_small_groups():
    few = changed("age", [228]) | {"gender": np.array([3] * 4 + [1] * 98 + [2] * 98)}
    sample = run("sample", few, floor=10)
    assert "228" not in json.dumps([sample.warnings, sample.records, sample.tables[0].rows])
    assert min(one["n"] for one in sample.records) >= 10
    assert min(people for _, people in sample.charts[0].rows) >= 10
    model = regress("risk", ["E"], interactions=[["E", "gender"]], columns=few, floor=10)
    assert {one["b"] is None for one in model.records if "Other" in one["term"]} == {True}
    assert "Other" not in json.dumps([model.tables[-1].rows, model.charts[0].rows, model.sentence])
    compared = run("comparison", few, floor=10, outcome="risk", groups="gender")
    assert (compared.n, len(compared.records)) == (196, 1)
    assert min(dot[2] for dot in run("scatter", floor=10, x="e1", y="e2").charts[0].rows) >= 10
    rare = PEOPLE | {"again": np.array([2] + [1] * 199)}
    assert "Fewer than 10" in run("scatter", rare, floor=10, x="again", y="age").obstacle
    assert "fewer than 10" in run("sample", few, "age > 200", floor=10).obstacle


@given(
    people=st.sampled_from([0, 1, 2, 4, 13, 16, 25, 60]),
    keys=st.permutations(KEYS),
    blank=st.sampled_from([None, "age", "risk"]),
    fill=st.sampled_from([np.nan, 3.0]),
    floor=st.sampled_from([0, 10]),
)
def test_any_small_study_gives_whole_tables_or_a_reason(people, keys, blank, fill, floor):
    columns = trial_columns(people, seed=people) | ({blank: np.full(people, fill)} if blank else {})
    a, b, c, *_ = keys
    methods = {
        "sample": {"variables": keys},
        "correlations": {"variables": [a, b, c]},
        "scatter": {"x": a, "y": b},
        "comparison": {"outcome": a, "groups": b},
        "regression": {"outcome": a, "steps": [[b]], "interactions": [[b, c]]},
    }
    for kind, method in methods.items():
        result = run(kind, columns, floor=floor, **method)
        assert bool(result.obstacle) != bool(result.sentence)
        assert "nan" not in json.dumps(asdict(result), allow_nan=False)
        for table in result.tables:
            assert {len(row) for row in table.rows} <= {1, len(table.columns)}


def test_millions_of_terms_are_refused_before_they_are_made():
    columns = trial_columns(4000) | {"age": np.arange(4000.0)}
    model = {"interactions": [["age", "risk"]], "categorical": ["age", "risk"]}
    assert "16,000,000 terms" in regress("E", ["age", "risk"], columns=columns, **model).obstacle


@pytest.mark.parametrize(
    "method",
    [
        {"kind": "scatter", "x": "E", "y": "again"},
        {"kind": "regression", "outcome": "E", "steps": [["again"]]},
        {"kind": "comparison", "outcome": "E", "groups": "again"},
    ],
)
def test_no_sign_depends_on_whether_yes_is_listed_first(method):
    usual, turned = (
        analyse(Specification(method=method), dataset_of(PEOPLE, one)) for one in (TRIAL, YES_FIRST)
    )
    assert usual.records
    assert turned.records == usual.records
