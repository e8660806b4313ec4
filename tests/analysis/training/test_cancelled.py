"""What pages and exports say once training has been cancelled, or its study deleted."""

import io
from datetime import timedelta

import pandas as pd
import pytest
from django.core.management import CommandError, call_command

from analysis import sweep
from analysis.classifiers.services import queue_question
from analysis.exports.bundle_writing import ResultsBehind, export_bundle
from analysis.exports.report import render_report
from analysis.fusion.services import apply_presets
from analysis.jobs import kinds, runner
from analysis.models import Job
from analysis.training import services
from analysis.training.services import cancel_training, train_now
from surveys.accounts.tokens import create_token
from surveys.fieldwork.simulation import add_simulated
from surveys.models import Study
from tests.analysis.small_study import small_study

CLASSIFIERS_STALE = "classifiers’ scores are missing, or from before"
LIVE_STALE = "figures are not up to date"


@pytest.fixture
def study(owner):
    study = small_study(owner, keys=["travel_ban"])
    train_now(study=study, models="paper")
    return study


def grow(study):
    add_simulated(study=study, people=10, seed=1, careless=0)
    sweep.queue_changed_studies()


def stale_in_the_export(client):
    Study.objects.update(state=Study.State.CLOSED)
    reply = client.get("/studies/small/exports/table/?table=results")
    rows = pd.read_csv(io.BytesIO(reply.getvalue()))
    assert len(rows) == 9
    assert rows.standing.tolist() == ["stale" if stale else "final" for stale in rows.stale]
    assert rows.n[~rows.stale].nunique() <= 1
    return set(rows.model[rows.stale])


def test_stale_classifiers_are_marked_beside_a_live_model_that_is_not(
    study, owner_client, tmp_path
):
    assert not stale_in_the_export(owner_client)
    assert CLASSIFIERS_STALE not in render_report(study)
    grow(study)
    runner.complete(kinds.TRAIN_LIVE.jobs(study.slug))
    cancel_training(study=study)

    stale = stale_in_the_export(owner_client)
    assert len(stale) == 8
    assert "live" not in stale
    report = render_report(study)
    assert CLASSIFIERS_STALE in report
    assert LIVE_STALE not in report
    notes = io.StringIO()
    call_command(
        "export", "small", "--table", "results", "--output", tmp_path / "r.csv", stderr=notes
    )
    assert "persense train small" in notes.getvalue()
    with pytest.raises(ResultsBehind):
        export_bundle(study=study)
    for page in ("classifiers/", "questions/travel_ban"):
        assert "out of date" in owner_client.get(f"/studies/small/{page}").text


def test_only_questions_that_await_their_retraining_are_stale(owner, client):
    study = small_study(owner, keys=["travel_ban", "backyard"])
    train_now(study=study, models="paper")
    grow(study)
    runner.complete(kinds.TRAIN_LIVE.jobs(study.slug))
    job = queue_question(study, "backyard", fused=False, first=True)
    runner.complete(Job.objects.filter(pk=job.pk))
    Study.objects.update(state=Study.State.CLOSED)

    headers = {"Authorization": f"Bearer {create_token(user=owner, name='test')}"}
    reply = client.get("/api/studies/small/tables/results", headers=headers)
    rows = pd.read_json(io.BytesIO(reply.getvalue()))
    behind = (rows.question == "travel_ban") & (rows.model != "live")
    assert behind.sum() == 8
    assert rows.standing.tolist() == ["stale" if one else "final" for one in behind]


def test_a_cancelled_training_is_still_known_a_month_later(study, owner_client):
    grow(study)
    cancel_training(study=study)
    for job in Job.objects.exclude(finished_at=None):
        job.finished_at -= timedelta(days=30)
        job.save()
    sweep.tidy()

    assert len(stale_in_the_export(owner_client)) == 9
    assert LIVE_STALE in render_report(study)
    assert LIVE_STALE in owner_client.get("/studies/small/quality/").text
    assert "training has stopped" in owner_client.get("/studies/small/questions/").text


def test_fusion_pages_stop_promising_scores(study, owner_client):
    assert apply_presets(study=study)
    sweep.queue_changed_studies()
    assert "Retraining this" in owner_client.get("/studies/small/questions/travel_ban").text
    cancel_training(study=study)
    assert "Retraining this" not in owner_client.get("/studies/small/questions/travel_ban").text
    assert "Not trained" in owner_client.get("/studies/small/fusions/").text


@pytest.mark.parametrize("way", ["page", "api", "command"])
def test_a_study_deleted_just_before_training_is_no_crash(way, owner, owner_client, monkeypatch):
    small_study(owner, people=0)
    monkeypatch.setattr(services, "apply_rules", lambda study: Study.objects.all().delete())
    if way == "page":
        assert owner_client.post("/studies/small/training/").status_code == 404
    elif way == "api":
        headers = {"Authorization": f"Bearer {create_token(user=owner, name='test')}"}
        address = "/api/studies/small/training"
        reply = owner_client.post(address, {}, "application/json", headers=headers)
        assert (reply.status_code, Study.objects.count()) == (404, 0)
    else:
        with pytest.raises(CommandError, match="deleted"):
            call_command("train", "small")
