"""Erasing one person, the retention period, and what a restore does about them."""

from datetime import timedelta

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from analysis import sweep
from persense_site.later_erasures import honour_later_erasures
from surveys.accounts.deletion import delete_account
from surveys.accounts.tokens import create_token
from surveys.fieldwork.recruiting import purge_ids
from surveys.models import Identity, Study, TextSample
from surveys.studies import erasure_marks, responses
from surveys.studies.erasing import erase_person
from surveys.studies.services import change_settings, create_study, delete_study
from tests.guards.world import undone
from tests.surveys.core.questionnaires import pets

ERASE = "/studies/s/settings/erase/"


@pytest.fixture(autouse=True)
def own_data_folder(settings, tmp_path):
    settings.DATA_DIR = tmp_path


@pytest.fixture
def people(study, respond):
    added = [respond(review_note="A note"), respond(source="imported", token=None), respond()]
    for person, name in zip(added, ("P1", "007", "7"), strict=True):
        study.identities.create(response=person, external_id=name)
        person.texts.create(question_key="diary", text=f"I am {name}")
    return added


def ids():
    return sorted(Identity.objects.values_list("external_id", flat=True))


def test_the_command_erases_by_id_or_number_and_nobody_else(study, people):
    call_command("erase", "s", "--id", "007")
    call_command("erase", "s", "--response", people[0].pk)
    assert (ids(), TextSample.objects.get().text) == (["7"], "I am 7")
    assert list(responses.with_answers(study)) == people[2:]
    assert study.responses.get(token=people[0].token).status == "withdrawn"
    study.refresh_from_db()
    assert study.erased_in == study.revision == 2
    assert "007" not in str(list(study.events.values_list("detail")))


def test_an_unknown_person_or_another_studys_changes_nothing(study, people):
    create_study(slug="other", questionnaire=pets())
    for slug, *person in (
        ("other", "--response", people[0].pk),
        ("other", "--id", "P1"),
        ("s", "--id", "p"),
        ("s", "--id", " "),
        ("s", "--id", "\udcff"),
        ("s", "--response", 10**30),
    ):
        with pytest.raises(CommandError, match=r"no response|Nobody|Give either"):
            call_command("erase", slug, *person)
    assert len(ids()) == 3


def test_the_page_asks_first_and_the_api_does_not(owner_client, owner, study, people):
    found = owner_client.post(ERASE, {"external_id": " P1 "})
    assert (found.context["person"], len(ids())) == (people[0], 3)
    confirmed = {"number": people[0].pk, "confirmed": ""}
    assert owner_client.post(ERASE, confirmed).url == ERASE
    assert "may have been erased" in owner_client.post(ERASE, confirmed).text
    bearer = {"Authorization": f"Bearer {create_token(user=owner, name='R')}"}
    reply = owner_client.post(
        "/api/studies/s/erasures", {"id": "7"}, "application/json", headers=bearer
    )
    assert (reply.json(), ids()) == ({"response": people[2].pk}, ["007"])
    assert study.events.first().user == owner


def test_retention_takes_old_ids_and_texts_after_a_day_of_grace(study, people):
    long_ago = timezone.now() - timedelta(days=32)
    Identity.objects.exclude(external_id="7").update(stored_at=long_ago)
    people[0].texts.update(written_at=long_ago)
    change_settings(study=study, user=None, retention_days=30)
    sweep.tidy()
    assert len(ids()) == 3
    Study.objects.update(retention_set_at=timezone.now() - timedelta(hours=25))
    sweep.tidy()
    sweep.tidy()
    assert (ids(), TextSample.objects.count(), responses.included(study).count()) == (["7"], 2, 3)
    assert study.events.get(action="erase").detail == "older than 30 days: 2 IDs, 1 texts"
    assert Study.objects.get().erased_in == 1


def test_people_who_come_back_are_erased_again(study, people):
    assert "knows of no erasures" in honour_later_erasures()[0]
    with undone():
        for name in ("P1", "007"):
            erase_person(study=study, external_id=name, user=None)
    assert honour_later_erasures()[0].endswith("again: 2.")
    assert (ids(), honour_later_erasures()[:-1]) == (["7"], [])


def test_a_restore_says_where_an_old_copy_of_the_record_ends(study, people):
    erase_person(study=study, external_id="P1", user=None)
    (mark,) = erasure_marks.known()
    (note,) = honour_later_erasures()
    assert f"last erasure on record here was at {mark.at:%Y-%m-%d %H:%M} UTC" in note


@pytest.mark.parametrize("fields", [{}, {"source": "imported", "token": None}])
def test_someone_else_who_got_the_same_number_is_kept(study, respond, fields):
    with undone():
        number = erase_person(study=study, number=respond(**fields).pk, user=None)
    respond(pk=number, **fields)
    study.events.create(action="import")
    assert (honour_later_erasures()[:-1], responses.included(study).count()) == ([], 1)


def test_other_deletions_that_a_restore_undoes_are_named(study, people, member):
    leaver = member(study)
    with undone():
        purge_ids(study=study, user=None)
        delete_account(user=type(leaver).objects.get(pk=leaver.pk))
        delete_study(study=Study.objects.get(), confirmation="s")
    purged, deleted, account = honour_later_erasures()[:-1]
    assert ("IDs in s" in purged, "study s was deleted" in deleted) == (True, True)
    leaver.refresh_from_db()
    assert (leaver.username in account, leaver.is_active) == (True, False)
