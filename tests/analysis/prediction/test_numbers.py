"""Numbers and outcome scales in the live model."""

import io

import numpy as np
import pandas as pd
import pytest
from django.core.management import call_command
from django.urls import reverse

from analysis.classifiers.queries import classifier_grid
from analysis.core.prediction import live
from analysis.core.prediction.frames import outcomes_from, verdict_table
from analysis.core.prediction.numeric import NumericTarget, fences
from analysis.core.prediction.sample import Sample
from analysis.core.prediction.significance import weigh_evidence
from analysis.core.prediction.verdicts import judge
from analysis.exports.prediction_tables import verdicts_result
from analysis.exports.report import render_report
from analysis.fusion.queries import question_named
from analysis.prediction.results import results_frame
from surveys.accounts.tokens import create_token
from surveys.core.errors import InputError
from surveys.core.question import Question
from surveys.core.scoring import Purpose
from surveys.models import MemberRole
from surveys.studies.queries import current_scoring
from surveys.studies.scoring import store_scoring
from tests.analysis.prediction.people import sample
from tests.analysis.statistics.trial import add_people, trial_columns, trial_study


def test_a_number_gets_its_held_out_r_squared_beyond_the_background():
    items, traits, rng = sample(800)
    age = 40 + 8 * traits[:, 0] + 4 * rng.standard_normal(800)
    score = items[:, :6].mean(axis=1)
    own = 1e6 + 1000 * (score / score.std() + rng.standard_normal(800))
    answers = pd.DataFrame({"own": own, "typo": own, "gaps": own, "tiny": own * 1e-20})
    answers.loc[3, "typo"], answers.loc[::4, "gaps"] = 1e300, np.nan
    table = verdict_table(pd.DataFrame(items), answers)
    assert set(table["verdict"]) == {"predictable"}
    assert table["skill"].to_numpy() == pytest.approx(np.corrcoef(score, own)[0, 1] ** 2, abs=0.05)
    assert table.loc["own", "rmse"] == pytest.approx(1000, rel=0.07)

    pay = pd.DataFrame({"pay": age + 3 * rng.standard_normal(800)})
    row = verdict_table(pd.DataFrame(items), pay, pd.DataFrame({"age": age})).iloc[0]
    assert row["verdict"] == "no evidence"
    assert abs(row["skill_beyond"]) < 0.02 < 0.3 < row["skill"]


@pytest.mark.parametrize("people", [45, 400])
def test_skewed_numbers_with_outliers_make_no_findings(people):
    items, _, rng = sample(people)
    values = rng.lognormal(3, 0.8, (people, 300))
    values[0], values[items[:, 0] == 5, ::2] = 3500, np.nan
    tested = filter(
        None, weigh_evidence(Sample.everyone(items), outcomes_from(pd.DataFrame(values)))
    )
    p_values = np.array([each.fixed_p for each in tested])
    assert len(p_values) >= 150
    assert (p_values <= 0.05).mean() < 0.08
    assert p_values.min() > 1e-4


def test_a_persons_own_value_never_reaches_their_prediction():
    items, traits, _ = sample(100)
    answers = pd.DataFrame({"before": traits[:, 0], "after": np.r_[-traits[0, 0], traits[1:, 0]]})
    targets = outcomes_from(answers)
    before, after = live.fit_folds(items, targets, seed=0).held_out(items, targets)
    assert before.predicted[0] == after.predicted[0]
    assert not np.allclose(before.predicted, after.predicted)


def test_held_out_people_do_not_move_the_fences_that_their_model_was_trained_with():
    items, traits, _ = sample(100)
    held_out = live.live_folds(100, seed=0) == 0
    values = traits[:, 0].copy()
    values[np.flatnonzero(~held_out)[0]] = 500
    answers = pd.DataFrame({"before": values, "after": np.where(held_out, 400, values)})
    targets = outcomes_from(answers)
    assert [target.capped for target in targets] == [1, 0]
    before, after = live.fit_folds(items, targets, seed=0).held_out(items, targets)
    assert before.predicted[held_out].tolist() == after.predicted[held_out].tolist()


@pytest.mark.parametrize("count", [0, 1, 8])
def test_odd_numbers_get_verdicts(count):
    items, _, rng = sample(40)
    number = Question(key="n", text="N", kind="number")
    columns = {
        "too few": [np.full(40, np.nan), np.full(40, 0.1), np.r_[1:30, [np.inf] * 11]],
        "no evidence": [np.r_[7.0, np.zeros(39)], -1e99 * rng.random(40)],
    }
    for verdict, some in columns.items():
        targets = [NumericTarget.of(number, values) for values in some]
        findings = judge(Sample.everyone(items[:, :count]), targets, seed=0)
        assert {each.verdict for each in findings} == {verdict}
        assert all(np.isfinite(each.skill_beyond or 0) for each in findings)


def test_only_far_out_values_are_capped():
    assert fences(np.r_[np.zeros(97), 4, 5, 6]) == (0, 15)
    normal = np.random.default_rng(0).standard_normal(20_000)
    assert fences(normal) == pytest.approx((-4.9, 4.9), abs=0.15)


@pytest.fixture
def study(owner, run_jobs):
    columns = trial_columns(150)
    columns["risk"] = 30 + 5 * (columns["e1"] + columns["e2"]) + columns["risk"] / 2
    columns["risk"][0] = 3500
    study = add_people(trial_study(owner, people=0), columns)
    run_jobs("live")
    return study


def test_a_number_has_a_verdict_everywhere_but_no_classes(study, owner_client, member, run_jobs):
    run_jobs("explaining")
    risk = results_frame(study).set_index("question").loc["risk"]
    assert (risk["verdict"], risk["kind"], risk["n"]) == ("predictable", "number", 150)
    assert risk["skill"] == pytest.approx(1 - (risk["rmse"] / risk["baseline_rmse"]) ** 2)
    assert np.isnan(risk["accuracy"])
    url = reverse("question", args=["trial", "risk"])
    page = owner_client.get(url)
    for words in ("Held-out R² as each", "With trait scores", "against actual", "affects 1 person"):
        assert words in page.text
    assert (page.context["awaited"], "fusion" in page.context) == ("", False)
    for text in (owner_client.get("/studies/trial/").text, render_report(study)):
        assert "Risk taken" in text
        assert "R²" in text
    assert [row.question.key for row in classifier_grid(study)] == ["again"]
    with pytest.raises(InputError, match="no options to merge"):
        question_named(study, "risk")

    study.jobs.all().delete()  # Viewers wait until all training is done.
    owner_client.force_login(member(study, MemberRole.VIEWER))
    page = owner_client.get(url)
    assert "affects 1 person" not in page.text
    bars = page.context["distribution"].rows
    assert (bars[0][0], min(people for _, people in bars) >= 10) == ("Lowest", True)


def test_a_finding_from_items_that_cannot_show_agreeing_says_so(study, owner_client):
    assert results_frame(study).set_index("question").loc["risk", "may_be_habit"]
    pages = (owner_client.get(f"/studies/trial/{p}").text for p in ("", "questions/"))
    question = owner_client.get(reverse("question", args=["trial", "risk"])).text
    for text in (*pages, question, render_report(study)):
        assert "a trait cannot be told from a habit" in text
        assert "Personality predicts" not in text
    assert "cannot tell a trait from" in verdicts_result(study).sentence


def test_numbers_are_estimated_by_the_command_the_api_and_the_explorer(
    study, owner, owner_client, tmp_path
):
    (file := tmp_path / "people.csv").write_text("who,e1,e2,e3\na,1,1,1\n,,,\nb,5,5,5\n")
    call_command(
        "predict", "trial", file, "--numbers", "--id", "who", stdout=(out := io.StringIO())
    )
    printed = pd.read_csv(io.StringIO(out.getvalue()))
    assert printed[["row", "question", "id"]].values.tolist() == [
        [1, "risk", "a"],
        [3, "risk", "b"],
    ]
    assert printed["estimate"].tolist() == pytest.approx([63, 108], abs=5)
    assert printed.eval("low < estimate < high").all()
    reply = owner_client.post(
        "/api/studies/trial/estimates",
        {"people": [{"e1": 5, "e2": 5, "e3": 5}]},
        content_type="application/json",
        headers={"Authorization": f"Bearer {create_token(user=owner, name='t')}"},
    )
    assert reply.json()[0]["estimate"] == pytest.approx(printed["estimate"][1])

    def estimated(page):
        return next(one.number for one in page.context["predictable"] if one.number)

    high = estimated(owner_client.get(reverse("explorer", args=["trial"]), {"trait-E": 95}))
    assert high.everyone < high.usual_range[0] < high.value
    assert estimated(owner_client.get(reverse("explorer_respondent", args=["trial"]))).given == 3500
    with file.open("rb") as opened:
        page = owner_client.post(reverse("explorer_file", args=["trial"]), {"file": opened})
    assert estimated(page).value == pytest.approx(printed["estimate"].mean())


def test_a_scale_made_after_the_answers_is_exploratory_and_keeps_clear_of_keys(study, run_jobs):
    scoring = current_scoring(study)
    whole = scoring.scale("E")
    outcome = whole.replace(key="e3", name="Third", items=["e3"], purpose=Purpose.OUTCOME)
    scales = [whole.replace(items=["e1", "e2"]), outcome]
    store_scoring(study=study, scoring=scoring.replace(scales=scales), user=None)
    run_jobs("live")
    results = results_frame(study).set_index("question")[["kind", "verdict", "standing"]]
    assert results.loc["e3 (scale)"].tolist() == ["scale", "predictable", "exploratory"]
    assert results.loc["e3"].tolist() == ["choice", "predictable", "provisional"]
