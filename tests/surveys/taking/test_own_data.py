import csv
import io
from pathlib import Path

import pytest
from django.db import connection

from surveys.models import Identity, Response, TextSample
from surveys.studies import responses, staging
from tests.surveys.taking.small import (
    USUAL,
    change,
    everything_stored,
    go_to_page,
    response_of,
    small_study,
)
from tests.taking import take_survey


def test_every_page_of_questions_and_the_last_page_link_to_withdrawal(person):
    while "stamp" in person.page.hidden:
        assert 'href="../withdraw/"' in person.page.html
        person.answer_page(**USUAL)
    assert f'href="{person.link}withdraw/"' in person.page.html
    person.open(person.link + "withdraw/")
    assert response_of(person).status == "complete"


def test_withdrawing_leaves_only_an_empty_row(client, small):
    person = take_survey("/s/small/?PROLIFIC_PID=abc", client, **USUAL)
    first_id = response_of(person).pk
    change(small, state="closed")
    for _ in ("once", "again"):
        assert "You have withdrawn" in person.open(person.link + "withdraw/", {}).html
    left = Response.objects.get()
    assert (left.status, any(left.answers), left.checks) == ("withdrawn", False, [])
    assert not any([left.page_seconds, left.started_at, left.finished_at, left.order_seed])
    assert left.pk != first_id
    assert not TextSample.objects.exists()
    assert not Identity.objects.exists()
    assert not responses.included(small).exists()
    assert left.study.revision > small.revision
    assert small.events.filter(action="erase").count() == 1
    for path in ("1/", "results/", "answers.csv", "writing/"):
        assert "You have withdrawn" in person.open(person.link + path).html


@pytest.mark.django_db(transaction=True)
def test_what_was_withdrawn_does_not_linger_in_the_write_ahead_log(client, small):
    log = Path(f"{connection.settings_dict['NAME']}-wal")
    person = take_survey("/s/small/", client, **USUAL, story="My secret zebra")
    assert b"zebra" in log.read_bytes()
    person.open(person.link + "withdraw/", {})
    assert b"zebra" not in log.read_bytes()


def test_a_late_request_brings_nothing_back_after_withdrawal(person):
    page = go_to_page(person, 5)
    person.open(person.link + "withdraw/", {})
    before = everything_stored()
    for suffix in ("save/", ""):
        person.request(page.url + suffix, page.hidden | {"q-story": "Late"})
    assert everything_stored() == before


def test_people_can_download_their_own_answers(client, small):
    take_survey("/s/small/", client, **USUAL, story="Someone else")
    person = take_survey("/s/small/", client, age=1, pet=2, story="=café")
    text = person.request(person.link + "answers.csv")[2]
    assert text.startswith("\ufeffkey,")
    rows = {row["question"]: row for row in csv.DictReader(io.StringIO(text))}
    assert len(rows) == 7
    assert rows["Have you a pet?"]["answer"] == "No"
    assert rows["Tell us about your day."]["answer"] == "'=café"
    assert rows["Tell us about your day."]["written_at"].endswith("+00:00")


def test_a_finisher_can_add_writing_over_time(person, small, monkeypatch):
    writing = person.link + "writing/"
    assert "stamp" in person.open(writing, {"0-text": "Too early"}).hidden
    assert writing in person.finish(**USUAL, story="First").html
    for text in ("Second", "Second", "Third"):
        assert "Your text is saved" in person.open(writing, {"0-text": text}).html
    assert "Write something first" in person.open(writing, {"0-text": " "}).html
    monkeypatch.setattr("surveys.taking.closing.MOST_LATER_SAMPLES", 2)
    assert "the most we can take" in person.open(writing, {"0-text": "Fourth"}).html
    change(small, state="closed")
    person.open(writing, {"0-text": "Too late"})
    samples = TextSample.objects.order_by("number").values_list("number", "text")
    assert list(samples) == [(0, "First"), (1, "Second"), (2, "Third")]


def test_no_link_opens_while_a_large_study_is_being_deleted(client, db):
    study = small_study()
    person = take_survey("/s/small/", client, **USUAL)
    staging.hide(study)
    for page in ("", "results/", "answers.csv"):
        assert client.get(person.link + page).status_code == 404
