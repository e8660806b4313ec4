import csv
import gc
import io
import re
import weakref

import pytest
from django.core.management import CommandError, call_command
from django.urls import reverse

from analysis import sweep
from analysis.classifiers import recent_data
from analysis.classifiers.charts import mean_label
from analysis.classifiers.queries import (
    Cell,
    GridRow,
    classifier_grid,
    model_means,
    training_status,
)
from analysis.core.grid import classifiers, settings
from analysis.core.model_names import PAPER_CLASSIFIER_NAMES
from analysis.core.prediction.targets import Group
from analysis.fusion.services import fuse
from analysis.jobs import kinds, runner
from analysis.models import Job, Lane
from analysis.training.services import cancel_training, request_training, train_now
from surveys.core.errors import InputError
from surveys.fieldwork.simulation import add_simulated
from surveys.models import MemberRole
from surveys.studies.revisions import mark_changed
from tests.analysis.small_study import KEYS, small_study
from tests.support import wait_for


@pytest.fixture
def study(owner):
    return small_study(owner)


@pytest.fixture
def trained(monkeypatch):
    """The question and grouping of everything that the classifiers are fitted on."""
    seen, real = [], classifiers.score_classifiers

    def spy(items, target, **options):
        seen.append((target.question.key, target.grouping))
        return real(items, target, **options)

    monkeypatch.setattr(classifiers, "score_classifiers", spy)
    return seen


def plan():
    sweep.queue_changed_studies()
    runner.drain(Job.objects.filter(handler="grid.after_change"))


def queued(kind=kinds.TRAIN_GRID):
    return Job.objects.filter(handler=kind.name, state=Job.State.QUEUED).order_by("id")


def paper_rows(study):
    return study.evaluations.filter(model__in=PAPER_CLASSIFIER_NAMES)


def test_new_responses_train_every_classifier_on_every_question(study, run_jobs):
    run_jobs("grid")
    rows = paper_rows(study)
    assert {(row.question_key, row.model) for row in rows} == {
        (key, model) for key in KEYS for model in PAPER_CLASSIFIER_NAMES
    }
    for row in rows:
        confusion = row.details["confusion"]
        assert row.baseline_accuracy == pytest.approx(max(map(sum, confusion)) / row.n)
        assert row.skill is None
    status = training_status(study).grid
    assert (status.activity, status.result.people) == ("idle", 40)


def test_unchanged_work_is_not_redone_and_a_fusion_retrains_its_question_alone(
    study, run_jobs, trained
):
    run_jobs("grid")
    trained.clear()
    mark_changed(study.pk)
    run_jobs("grid")
    assert trained == []
    fuse(study=study, key="travel_ban", groups=[Group("For", (1, 3))])
    run_jobs("grid")
    assert trained == [("travel_ban", "1+3")]
    fuse(study=study, key="travel_ban", groups=[])
    run_jobs("grid")
    assert len(trained) == 1
    assert not paper_rows(study).exclude(grouping="").exists()


def test_too_few_people_get_rows_without_scores_and_the_first_real_grid_starts_at_once(owner):
    study = small_study(owner, people=5)
    plan()
    assert [row.too_few for row in classifier_grid(study)] == [True, True]
    assert not queued().exists()
    add_simulated(study=study, people=35, careless=0)
    plan()
    assert runner.claimable(queued()).count() == 2


def test_a_trickle_neither_restarts_a_round_nor_is_forgotten(study, run_jobs, trained):
    plan()
    first, second = queued()
    runner.run_now(first)
    for _ in range(3):
        add_simulated(study=study, people=1, careless=0)
        plan()
        assert list(queued()) == [second]
        assert training_status(study).grid.progress == 0.5
    assert queued(kinds.PLAN_GRID_LATER).count() == 1
    assert paper_rows(study).get(model="knn").n == 40

    run_jobs("grid")
    assert [key for key, _ in trained] == ["backyard", "travel_ban", "backyard"]
    assert paper_rows(study).get(model="knn", question_key="backyard").n == 43


def test_other_work_and_a_new_fusion_go_before_the_rest_of_the_grid(study, trained):
    plan()
    fuse(study=study, key="travel_ban", groups=[Group("For", (1, 3))])
    sweep.queue_changed_studies()
    runner.drain(Job.objects.filter(lane=Lane.BULK))
    assert trained == [("travel_ban", "1+3"), ("backyard", ""), ("travel_ban", "")]


def test_cancelling_stops_a_running_job_and_keeps_the_last_results(study, run_jobs, monkeypatch):
    run_jobs("grid")
    before, real = list(paper_rows(study).values()), classifiers.score_classifiers

    def cancel_midway(*arguments, **options):
        cancel_training(study=study)
        return real(*arguments, **options)

    monkeypatch.setattr(classifiers, "score_classifiers", cancel_midway)
    add_simulated(study=study, people=5, careless=0)
    with pytest.raises(InputError, match="cancelled"):
        train_now(study=study, models="paper")
    assert list(paper_rows(study).values()) == before
    assert training_status(study).grid.activity == "cancelled"


def test_a_failure_is_shown_until_a_retrain_succeeds(study, monkeypatch):
    with monkeypatch.context() as patched:
        patched.setattr(classifiers, "score_classifiers", None)
        with pytest.raises(InputError, match="went wrong"):
            train_now(study=study, models="paper")
    assert "went wrong" in training_status(study).grid.failure
    train_now(study=study, models="paper")
    assert training_status(study).grid.activity == "idle"


def test_jobs_share_one_load_until_the_study_changes_and_then_let_it_go(study):
    with recent_data.recent_data(study) as first, recent_data.recent_data(study) as second:
        assert first is second
        study.responses.first().delete()
        mark_changed(study.pk)
        with recent_data.recent_data(study) as third:
            assert len(third.dataset) == 39
    old = weakref.ref(first)
    del first, second
    wait_for(lambda: gc.collect() >= 0 and old() is None, "the answers to be dropped")


def test_train_on_all_cores_gives_what_a_worker_gives(owner, run_jobs, install):
    def scores(study):
        columns = ("question_key", "model", "accuracy", "details__confusion")
        return sorted(paper_rows(study).values_list(*columns))

    study = small_study(owner)
    run_jobs("grid")
    install.python("from tests.analysis.small_study import *; small_study(None)")
    done = install.run("train", "small")
    assert done.stdout == ""
    assert re.search(r"Random forest +mean accuracy .*, baseline .*, on 2 questions", done.stderr)
    table = csv.DictReader(io.StringIO(install.run("export", "small", "--table", "results").stdout))
    exported = {(row["question"], row["model"]): float(row["accuracy"]) for row in table}
    assert len(exported) == 18
    for key, model, accuracy, _ in scores(study):
        assert exported[key, model] == pytest.approx(accuracy, abs=1e-4)


def test_train_says_when_there_is_too_little(owner):
    small_study(owner, people=0)
    messages = io.StringIO()
    call_command("train", "small", stderr=messages)
    assert "needs 30 analysed people" in messages.getvalue()
    with pytest.raises(CommandError, match="no study"):
        call_command("train", "other")


def test_the_heat_map_fills_in_and_sorts(study, owner_client):
    address = reverse("classifiers", args=[study.slug])
    empty = owner_client.get(address)
    assert "No scores yet" in empty.text
    poll = {"data": {"seen": empty.context["stamp"]}, "headers": {"HX-Request": "true"}}
    assert owner_client.get(address, **poll).status_code == 204

    plan()
    runner.run_now(queued().last())
    assert "Not trained yet" in owner_client.get(address, **poll).text
    for sort in ("knn", "-knn"):
        rows = owner_client.get(address, {"sort": sort}).context["rows"]
        assert [row.question.key for row, _ in rows] == ["travel_ban", "backyard"]

    train_now(study=study)
    for measure in ("gain", "accuracy"):
        for sort, descending in (("knn", False), ("-knn", True)):
            rows = owner_client.get(address, {"sort": sort, "by": measure}).context["rows"]
            values = [getattr(row.cells["knn"], measure) for row, _ in rows]
            assert values == sorted(set(values), reverse=descending)
    assert "Approximations" not in owner_client.get(address, {"sort": "cells", "page": "x"}).text


def test_the_page_names_the_approximations(study, owner_client, run_jobs, monkeypatch):
    monkeypatch.setattr(settings, "EXACT_UP_TO", 30)
    run_jobs("grid")
    text = owner_client.get(reverse("classifiers", args=[study.slug])).text
    assert "Above 30 answers, each SVM is a committee" in text
    assert "seeded sample" not in text


def test_only_analysts_retrain_and_cancel(study, client, member):
    address = reverse("training", args=[study.slug])
    request_training(study=study, models="live")
    client.force_login(member(study))
    assert "Cancel" not in client.get(address, headers={"HX-Request": "true"}).text
    assert client.post(address, {"cancel": ""}).status_code == 403
    client.force_login(member(study, MemberRole.ANALYST))
    client.post(address, {"cancel": ""})
    assert training_status(study).live.activity == "cancelled"
    client.post(address, {"retrain": ""})
    status = training_status(study)
    assert (status.live.activity, status.grid.activity) == ("waiting", "waiting")


def test_a_status_left_open_after_signing_out_reloads_its_page(study, client):
    reply = client.get(reverse("training", args=[study.slug]), headers={"HX-Request": "true"})
    assert (reply.headers["HX-Trigger"], reply.content) == ("signedOut", b"")


def test_while_training_every_mean_is_of_the_same_questions():
    easy, hard = Cell(0.9, 0.8), Cell(0.3, 0.2)
    rows = [
        GridRow(None, "", False, 40, {"live": easy, "knn": easy}, False),
        GridRow(None, "", False, 40, {"live": hard}, False),
        GridRow(None, "", False, 3, {}, True),
    ]
    assert model_means(rows) == {"live": easy, "knn": easy}
    assert "(1 of 2)" in mean_label(rows)
    assert mean_label(rows[::2]) == "Mean of all questions"
