"""Commands must give what a worker would have, on ordinary studies and on odd ones."""

import csv
import io

import numpy as np
import pandas as pd
import pytest
from django.core.management import call_command

from analysis.fusion.services import apply_presets
from analysis.jobs import kinds, runner
from analysis.models.quality import UnfilteredHeadline
from analysis.prediction.results import results_frame
from analysis.prediction.verdicts import question_verdicts
from analysis.quality import exclusions
from analysis.training.services import bring_up_to_date, retrain_question, train_now
from surveys.core.careless.rules import Rules
from surveys.models import Response, Study
from surveys.studies import responses
from tests.analysis.small_study import KEYS, small_study


def run(*arguments):
    out, messages = io.StringIO(), io.StringIO()
    call_command(*map(str, arguments), stdout=out, stderr=messages)
    return list(csv.DictReader(io.StringIO(out.getvalue()))), messages.getvalue()


def test_the_classifiers_rows_carry_their_questions_verdict(owner):
    study = small_study(owner)
    train_now(study=study, models="paper")
    results = results_frame(study)
    assert set(results.verdict) <= {"predictable", "no evidence"}
    assert results.groupby("question").verdict.nunique().tolist() == [1, 1]


def test_train_also_explains_and_scores_without_exclusions(owner):
    study = small_study(owner)
    first = [study.responses.earliest("id").pk]
    exclusions.review(study=study, response_ids=first, decision=Response.Review.EXCLUDE, user=None)
    train_now(study=study)
    assert sorted(study.explanations.values_list("question_key", flat=True)) == sorted(KEYS)
    assert UnfilteredHeadline.objects.get(study=study).mean_skill is not None


@pytest.mark.parametrize("command", ["predict", "fuse", "export", "export page", "retrain button"])
def test_the_rules_reach_newcomers_first(owner, owner_client, command, tmp_path):
    study = small_study(owner)
    exclusions.set_rules(study=study, rules=Rules(duplicates=True), user=None)
    analysed = responses.included(study).count()
    copy = responses.included(study).earliest("id")
    responses.included(study).filter(pk=responses.included(study).latest("id").pk).update(
        answers=copy.answers
    )
    if command == "export":
        run("export", study.slug, "--table", "quality", "--output", tmp_path / "quality.csv")
        assert pd.read_csv(tmp_path / "quality.csv").included.sum() == analysed - 1
        return
    if command == "export page":
        reply = owner_client.get("/studies/small/exports/table/?table=quality&format=csv")
        assert pd.read_csv(io.BytesIO(reply.getvalue())).included.sum() == analysed - 1
        return
    if command == "retrain button":
        owner_client.post("/studies/small/training/")
        runner.complete(study.jobs.filter(handler=kinds.TRAIN_LIVE.name))
    elif command == "fuse":
        retrain_question(study=study, key=KEYS[0])
    else:
        bring_up_to_date(study=study)
    assert study.runs.get(kind="live").people == analysed - 1


def test_results_from_before_a_change_say_so(owner, tmp_path):
    study = small_study(owner)
    export = ("export", study.slug, "--table", "results", "--output", tmp_path / "results.csv")
    assert "persense train small" in run(*export)[1]
    train_now(study=study, models="live")
    assert "persense train" not in run(*export)[1]


@pytest.mark.parametrize(
    ("source", "standing"),
    [(Response.Source.SIMULATED, "provisional"), (Response.Source.IMPORTED, "exploratory")],
)
def test_the_papers_merges_are_planned_only_before_real_answers(owner, source, standing):
    study = small_study(owner, people=2)
    study.responses.update(source=source)
    apply_presets(study=study)
    assert [each.standing for each in question_verdicts(study) if each.fusion] == [standing]


@pytest.mark.parametrize(("people", "items"), [(1, "a:b"), (31, "a"), (31, "same"), (40, "a:once")])
def test_odd_data_keeps_every_row_and_is_predicted(db, tmp_path, people, items):
    rng, file = np.random.default_rng(0), tmp_path / "odd.csv"
    only_first = ["2", *[""] * (people - 1)]
    answers = {
        "plain": rng.choice(["x", "y", "z"], people),
        "rare": ["y", *["x"] * (people - 1)],
        "all_differ": [f"v{row}" for row in range(people)],
        "agreed": "x",
        "lonely": only_first,
    }
    a, b = rng.integers(1, 6, (2, people))
    pd.DataFrame({"a": a, "b": b, "same": 3, "once": only_first} | answers).to_csv(
        file, index=False
    )
    run("import_responses", file, "--study=odd", f"--items={items}", "--questions=plain:lonely")
    run("train", "odd")

    results = results_frame(Study.objects.get(slug="odd"))
    assert results.groupby("question").size().to_dict() == dict.fromkeys(answers, 9)
    too_few = {"agreed", "lonely"} if people >= 30 else set(answers)
    assert set(results.question[results.verdict == "too few"]) == too_few
    assert (results.accuracy.isna() == (results.verdict == "too few")).all()
    predicted = pd.DataFrame(run("predict", "odd", file)[0]).astype({"probability": float})
    totals = predicted.groupby(["row", "question"]).probability.sum()
    assert totals.tolist() == pytest.approx([1] * people * len(answers))
