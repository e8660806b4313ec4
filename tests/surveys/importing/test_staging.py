"""Large imports and deletions on SQLite go in turns, and still show all or nothing."""

import io
import sqlite3
from contextlib import closing

import pytest
from django.db import connection

from analysis import sweep
from analysis.exports.bundle_reading import import_bundle
from analysis.exports.bundle_writing import export_bundle
from analysis.models.imports import Upload, UploadBlock, UploadFile
from analysis.models.text import StoredTexts, TextBlock
from analysis.text.corpora import load_training_set
from analysis.text.training import create_model, delete_model
from analysis.training.services import train_now
from analysis.uploads.services import discard_upload, receive_upload
from surveys.core.errors import InputError
from surveys.fieldwork.lifecycle import open_study
from surveys.fieldwork.recruiting import purge_ids
from surveys.fieldwork.simulation import add_simulated
from surveys.models import Identity, Response, StagedImport, Study, TextSample, Version
from surveys.studies import responses, staging
from surveys.studies.queries import studies_with_counts
from surveys.studies.services import create_study, delete_study
from tests.analysis.text import planted
from tests.surveys.taking.small import SMALL, small_study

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


def test_a_participant_among_a_crashed_imports_ids_is_kept(study):
    version = study.versions.get()
    imported, participant = (
        Response.objects.create(study=study, version=version, answers=b"", **token)
        for token in ({"token": None}, {})
    )
    StagedImport.objects.create(study=study, first_id=imported.pk, last_id=imported.pk + 99)
    staging.clear_leftovers()
    assert list(responses.counted(study)) == [participant]


def test_ids_are_purged_in_turns(bring, pauses):
    bring(table(0, 12), *OPTIONS)
    left = []
    pauses += [require_the_write_lock_to_be_free, lambda: left.append(Identity.objects.count())]
    assert purge_ids(study=Study.objects.get(), user=None) == 12
    assert (left, Response.objects.count()) == ([8, 4, 0], 12)


def test_a_bundle_opens_in_turns_and_all_or_nothing(bring, pauses, admin_user):
    bring(table(0, 12), *OPTIONS)
    original = Study.objects.get()
    train_now(study=original, models="live")
    packed = b"".join(export_bundle(study=original).content)
    before, shown, seen = everything(), in_sight(admin_user), []
    fail_once(pauses)
    with pytest.raises(OSError, match="disk full"):
        import_bundle(file=io.BytesIO(packed))
    assert everything() == before
    pauses += [require_the_write_lock_to_be_free, lambda: seen.append(in_sight(admin_user))]
    copy, _ = import_bundle(file=io.BytesIO(packed), slug="copy")
    assert seen == [shown] * 3
    assert Study.objects.get(slug="copy") == copy
    assert stored_people(copy) == stored_people(original)


def stored_people(study, *more):
    return list(responses.counted(study).order_by("id").values_list("answers", "included", *more))


def test_simulating_in_turns_gives_the_same_people(pauses, owner, monkeypatch):
    in_turns, at_once = (small_study(owner, slug=slug) for slug in "ab")
    seen = []
    pauses += [require_the_write_lock_to_be_free, lambda: seen.append(stored_people(in_turns))]
    add_simulated(study=in_turns, people=12)
    monkeypatch.setattr(staging, "MANY_PEOPLE", 13)
    add_simulated(study=at_once, people=12)
    assert seen == [[]] * 3
    assert stored_people(in_turns, "texts__text") == stored_people(at_once, "texts__text")
    assert responses.counted(in_turns).count() == 12


@pytest.mark.parametrize("meanwhile", ["someone enters", "the draft is edited", "a simulation"])
def test_a_simulation_adds_nobody_to_a_study_that_has_changed(pauses, owner, meanwhile):
    study = create_study(slug="draft", questionnaire=SMALL, owner=owner)
    version = study.versions.get()

    def change():
        pauses.clear()
        if meanwhile == "someone enters":
            Response.objects.create(study=study, version=version, answers=b"")
        elif meanwhile == "a simulation":
            study.events.create(action="simulate")
        else:
            study.versions.update(definition=version.definition | {"title": "Edited"})

    pauses.append(change)
    with pytest.raises(InputError, match=r"real respondents|changed during"):
        add_simulated(study=study, people=12)
    assert not Response.objects.filter(source="simulated").exists()
    assert study.versions.get().published_at is None


@pytest.mark.parametrize("then", ["a worker", "another simulation"])
def test_many_simulated_people_vanish_at_once_and_are_deleted_later(
    pauses, owner, admin_user, run_jobs, then
):
    study = create_study(slug="draft", questionnaire=SMALL, owner=owner)
    add_simulated(study=study, people=12)
    open_study(study=study, user=owner)
    assert (in_sight(admin_user), Response.objects.count()) == ([(study.slug, 0, 0, 1)], 12)
    if then == "a worker":
        Response.objects.create(study=study, version=study.versions.get(), answers=b"")
    else:
        add_simulated(study=study, people=1)
    sweep.tidy()
    run_jobs("imports.")
    assert Response.objects.count() == responses.counted(study).count() == 1


def test_an_upload_is_stored_and_deleted_in_turns(pauses, owner, monkeypatch):
    monkeypatch.setattr("analysis.jobs.blocks.BLOCK_BYTES", 4)
    sent = {"user": owner, "study": None, "name": "a.csv", "content": b"a\n1\n2\n3\n4"}
    fail_once(pauses)
    with pytest.raises(OSError, match="disk full"):
        receive_upload(**sent, reading={})
    assert Upload.objects.count() == UploadFile.objects.count() == 0
    blocks = []
    pauses += [
        require_the_write_lock_to_be_free,
        lambda: blocks.append(UploadBlock.objects.count()),
    ]
    upload = receive_upload(**sent, reading={})
    assert upload.content() == (sent["content"], False)
    discard_upload(upload=upload)
    assert (blocks, UploadFile.objects.count()) == ([1, 2, 3, 2, 1, 0], 0)


def test_a_text_models_table_is_stored_and_deleted_in_turns(pauses, owner, monkeypatch):
    monkeypatch.setattr("analysis.jobs.blocks.BLOCK_BYTES", 4000)
    corpus, blocks = planted.corpus(planted.table(25)), []
    pauses += [require_the_write_lock_to_be_free, lambda: blocks.append(TextBlock.objects.count())]
    model = create_model(name="m", source=corpus, user=owner)
    assert blocks[:3] == [1, 2, 3]
    assert load_training_set(model).corpus.texts == corpus.texts
    delete_model(model=model, user=owner)
    assert (blocks[-3:], StoredTexts.objects.count()) == ([2, 1, 0], 0)
