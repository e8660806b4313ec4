"""Large imports and deletions on SQLite go in turns, and still show all or nothing."""

import sqlite3
from contextlib import closing

import pytest
from django.db import connection

from analysis import sweep
from surveys.models import Identity, Response, StagedImport, Study, TextSample, Version
from surveys.studies import responses, staging
from surveys.studies.queries import studies_with_counts
from surveys.studies.services import delete_study

pytestmark = pytest.mark.django_db(transaction=True)
OPTIONS = "--items", "a", "--id", "id", "--text", "story"


def table(first, last, new_column=False):
    rows = [[f"p{n}", n % 5 + 1, f"Story {n}", n % 3 + 1] for n in range(first, last)]
    return [row[: 3 + new_column] for row in [["id", "a", "story", "b"], *rows]]


def everything():
    return [
        model._base_manager.count() for model in (Study, Version, Response, Identity, TextSample)
    ]


@pytest.fixture
def pauses(monkeypatch):
    """Ten people are many here. The functions in this list run between turns."""
    actions = []
    for name, value in {"MANY_PEOPLE": 10, "ROWS_PER_STEP": 4, "TURN_SECONDS": -1}.items():
        monkeypatch.setattr(staging, name, value)
    monkeypatch.setattr(staging, "sleep", lambda seconds: [action() for action in actions])
    return actions


@pytest.fixture(params=["a new study", "the same version", "a new version"])
def bring_many(request, bring):
    if request.param != "a new study":
        bring(table(0, 5), *OPTIONS)
    is_wider = request.param == "a new version"
    return lambda: bring(table(5, 20, is_wider), *OPTIONS, *["--questions", "b"] * is_wider)


def in_sight(admin):
    studies = studies_with_counts(admin)
    return [(s.slug, s.finished, responses.counted(s).count(), s.versions.count()) for s in studies]


def require_the_write_lock_to_be_free():
    with closing(sqlite3.connect(connection.settings_dict["NAME"], timeout=0)) as other:
        other.execute("BEGIN IMMEDIATE")


def test_others_can_write_meanwhile_and_see_nobody_until_all(bring_many, pauses, admin_user):
    before, seen = in_sight(admin_user), []
    pauses += [require_the_write_lock_to_be_free, lambda: seen.append(in_sight(admin_user))]
    bring_many()
    assert seen[:4] == [before] * 4
    study = Study._base_manager.get()
    people = responses.included(study).filter(version=study.versions.last()).order_by("id")
    stored = people.values_list("identity__external_id", "texts__text", "answers")
    assert [(name, text, codes[0]) for name, text, codes in stored][-15:] == [
        (f"p{n}", f"Story {n}", n % 5 + 1) for n in range(5, 20)
    ]


def test_someone_who_starts_meanwhile_is_counted_at_once(bring, pauses, study):
    counts = []

    def start():
        Response.objects.create(study=study, version=study.versions.get(), answers=b"")
        counts.append(responses.counted(study).count())

    pauses.append(start)
    bring(table(0, 12), *OPTIONS)
    assert counts == [1, 2, 3]


def fail_once(pauses):
    def fail():
        pauses.clear()
        raise OSError("disk full")

    pauses.append(fail)


def test_a_failure_halfway_leaves_nothing(bring_many, pauses):
    before = everything()
    fail_once(pauses)
    with pytest.raises(OSError, match="disk full"):
        bring_many()
    assert everything() == before


@pytest.mark.parametrize("then", ["a worker", "the same import"])
def test_what_a_crash_leaves_is_unseen_and_cleared(bring_many, pauses, admin_user, run_jobs, then):
    before, seen = everything(), in_sight(admin_user)
    fail_once(pauses)
    with pytest.MonkeyPatch.context() as crash:
        crash.setattr(staging, "_delete_leftovers", lambda: None)
        with pytest.raises(OSError, match="disk full"):
            bring_many()
    assert everything() != before
    assert in_sight(admin_user) == seen
    if then == "a worker":
        sweep.tidy()
        run_jobs("imports.")
        assert everything() == before
    else:
        bring_many()
        assert responses.counted(Study._base_manager.get()).count() == before[2] + 15
    assert not StagedImport.objects.exists()


def test_a_deleted_study_is_gone_at_once_and_emptied_in_turns(bring, pauses, admin_user):
    bring(table(0, 12), *OPTIONS)
    seen = []
    pauses += [require_the_write_lock_to_be_free, lambda: seen.append(in_sight(admin_user))]
    delete_study(study=Study.objects.get(), confirmation="data")
    assert seen == [[]] * 3
    assert everything() == [0] * 5
