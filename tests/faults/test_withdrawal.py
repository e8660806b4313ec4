"""A withdrawal reaches everything derived from the person, whatever was under way."""

import csv
import io
import zipfile
from contextlib import closing

import numpy as np
import pytest

from analysis import sweep
from analysis.classifiers.services import queue_question
from analysis.dashboard.queries import summarise_sample
from analysis.exports import bundle_writing
from analysis.exports import people as people_tables
from analysis.exports.services import export_table
from analysis.exports.table import Choices
from analysis.jobs import runner, summaries
from analysis.models import Job
from analysis.models.served import ServedModel
from analysis.models.text import TextModel
from analysis.text import training
from analysis.training.services import cancel_training, request_training
from surveys.core.errors import InputError
from surveys.fieldwork.simulation import add_simulated
from surveys.models import Study
from surveys.studies.services import create_study
from surveys.taking.snapshots import find_response
from surveys.taking.withdrawal import withdraw
from tests.faults.sites import SHORT, Person
from tests.people import add_person
from tests.support import wait_for

SECRET = "zanzibar"
OTHERS = 40


@pytest.fixture
def study(owner):
    study = create_study(slug="s", questionnaire=SHORT, owner=owner, state=Study.State.OPEN)
    add_simulated(study=study, people=OTHERS, careless=0)
    for number, person in enumerate(study.responses.all()):
        text = f"I had a {'calm' if number % 2 else 'busy'} day, and then I went home to rest. "
        person.texts.all().delete()
        person.texts.create(question_key="story", text=f"{text * 5} It was day {number}.")
    return study


@pytest.fixture
def leaver(study):
    person = add_person(study, {"w0": 1, "w1": 2, "w2": 2, "w3": 1, "pet": 1, "car": 2})
    for number in range(2):
        text = f"I went to {SECRET} for {number + 2} days and I liked it there very much. " * 5
        person.texts.create(question_key="story", number=number, text=text)
    return person


def leave(person):
    withdraw(snapshot=find_response(person.token))


def people_in_the_served_model():
    return [
        pk
        for packed in ServedModel.objects.values_list("membership", flat=True)
        for pk in np.load(io.BytesIO(packed))["response_ids"]
    ]


STORED_BY = {
    "live.": lambda study: people_in_the_served_model(),
    "grid.train_question": lambda study: study.evaluations.all(),
    "explaining.": lambda study: study.explanations.all(),
    "text_training.train": lambda study: study.text_models.exclude(trained_at=None),
}


@pytest.mark.parametrize("handler", STORED_BY)
def test_a_fit_that_saw_someone_who_then_withdrew_is_never_stored(
    handler, study, leaver, monkeypatch
):
    training.create_model(name="m", source=study, user=None, method="tfidf")
    queue_question(study, "pet", fused=False, first=True)
    sweep.queue_changed_studies()
    finishing, stored_before = runner.finishing, []

    def withdraw_at_the_last_moment(job):
        leave(leaver)
        stored_before.append(bool(STORED_BY[handler](study)))
        return finishing(job)

    monkeypatch.setattr(runner, "finishing", withdraw_at_the_last_moment)
    fit = Job.objects.filter(handler__startswith=handler)
    runner.complete(fit)

    assert stored_before == [False, False]
    assert list(fit.values_list("state", "failures")) == [("done", 0)]
    assert STORED_BY[handler](study)
    assert leaver.pk not in people_in_the_served_model()
    assert set(study.evaluations.values_list("n", flat=True)) <= {OTHERS}
    assert SECRET.encode() not in bytes(TextModel.objects.get().fitted)


@pytest.mark.parametrize("cancel_first", [True, False])
def test_cancelling_training_keeps_nobody_who_withdrew(cancel_first, study, leaver, run_jobs):
    run_jobs()
    assert leaver.pk in people_in_the_served_model()
    if cancel_first:
        request_training(study=study)
        assert cancel_training(study=study)
        assert study.evaluations.count() == 18
    leave(leaver)
    sweep.queue_changed_studies()
    if not cancel_first:
        assert cancel_training(study=study)
    Job.objects.filter(state="done").delete()  # as if the grid's last round were long ago
    run_jobs()

    assert leaver.pk not in people_in_the_served_model()
    assert list(study.evaluations.values_list("n", flat=True)) == [OTHERS] * 18 * cancel_first
    assert set(study.runs.values_list("people", flat=True)) <= {OTHERS}
    if not cancel_first:
        with pytest.raises(bundle_writing.ResultsBehind):
            bundle_writing.export_bundle(study=study)


def test_training_that_fails_keeps_nobody_who_withdrew(study, leaver, run_jobs):
    run_jobs("live.")
    leave(leaver)
    sweep.queue_changed_studies()
    sweep.tidy()
    assert study.evaluations.exists()  # until their replacements are ready
    Job.objects.filter(state="queued").update(state="failed")
    sweep.tidy()
    assert (people_in_the_served_model(), study.evaluations.count()) == ([], 0)


def test_a_summary_that_counted_someone_who_then_withdrew_is_not_kept(study, leaver):
    def summarise(study):
        counted = summarise_sample(study)
        leave(leaver)
        return counted

    study.refresh_from_db()
    summaries.current(study, summarise)
    assert not study.summaries.exists()


def test_the_rest_of_a_download_leaves_out_someone_who_withdrew(study, leaver, monkeypatch):
    monkeypatch.setattr(people_tables, "CELLS_PER_CHUNK", 1200)
    pieces = export_table(study=study, name="responses", choices=Choices(), for_a_program=True)
    begun = next(pieces.content) + next(pieces.content)
    leave(leaver)
    rows = csv.DictReader((begun + b"".join(pieces.content)).decode().splitlines())
    ids = [int(row["response_id"]) for row in rows]
    assert (len(ids), leaver.pk in ids) == (OTHERS, False)


def test_a_bundle_packed_during_a_withdrawal_is_refused(study, leaver, run_jobs, monkeypatch):
    run_jobs("live.")
    packed = bundle_writing._stored_responses
    with monkeypatch.context() as patch:
        patch.setattr(
            bundle_writing, "_stored_responses", lambda study: leave(leaver) or packed(study)
        )
        with pytest.raises(InputError, match="changed while it was being packed"):
            bundle_writing.export_bundle(study=study)
    run_jobs("live.")
    bundle = zipfile.ZipFile(
        io.BytesIO(b"".join(bundle_writing.export_bundle(study=study).content))
    )
    assert len(bundle.read("data/responses.csv").splitlines()) == 1 + OTHERS


def test_a_withdrawal_mid_fit_leaves_no_trace_on_disk(site):
    def files_with_the_secret():
        files = [site.log, *site.folder.rglob("*.sqlite3*")]
        return [file.name for file in files if SECRET.encode() in file.read_bytes()]

    site.serve("--no-worker")
    person = Person(site).begin().complete(story=f"I went to {SECRET}.")
    site.start("worker", "--processes", 1)
    with site.frozen_mid_fit(), closing(site.connect()) as backup:
        assert files_with_the_secret()
        # A long reader, such as a backup, keeps the withdrawal from emptying SQLite's log.
        backup.execute("BEGIN")
        backup.execute("SELECT * FROM surveys_response")
        assert person.open(f"{person.link}withdraw/", {}).status == 200
        assert files_with_the_secret()
    site.finish_jobs()
    wait_for(lambda: not files_with_the_secret(), "the sweep to empty SQLite's log")
    assert site.sql("SELECT COUNT(*) FROM analysis_assessment") == [(60,)]
    assert site.sql("SELECT DISTINCT people FROM analysis_run") == [(60,)]
    site.assert_log_is_clean(most_lines=1)
