import math
import re
import struct
from datetime import timedelta

import pytest
from django.db import connection
from django.db.models import F
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from surveys.core.codes import unpack_seconds
from surveys.core.paging import option_order, shown_order
from surveys.core.question import MAX_TEXT_CHARACTERS
from surveys.models import Response, TextSample
from tests.surveys.taking.small import (
    SMALL,
    USUAL,
    everything_stored,
    go_to_page,
    response_of,
    small_study,
    statement,
    stored,
)
from tests.taking import Participant, take_survey


def test_a_diligent_person_is_stored_as_they_answered_and_analysed(client, study):
    person = take_survey("/s/s/", client, autosave=True)
    assert {key: str(code) for key, code in stored(person).items()} | {"age": ""} == person.given
    assert len(person.given) == 126
    response = response_of(person)
    assert (response.status, response.included, response.study.revision) == ("complete", True, 1)


def test_no_page_takes_more_than_five_queries_to_submit_and_show(client, study):
    person = Participant(client)
    person.start("/s/s/")
    while "Finish" not in person.page.html:
        with CaptureQueriesContext(connection) as queries:
            person.answer_page()
        assert len(queries) == 3
    with CaptureQueriesContext(connection) as queries:
        person.request(person.page.url, person.page.hidden | person.choices())
    assert len([query for query in queries if "SAVEPOINT" not in query["sql"]]) <= 5
    assert response_of(person).status == "complete"


def test_missing_answers_are_listed_and_the_others_kept(person):
    go_to_page(person, 2)
    page = person.send({"q-w1": 4})
    assert "3 questions need another look" in page.html
    assert re.findall(r'href="#(q\d)"', page.html) == ["q2", "q3", "q4"]
    assert page.questions["q-w1"].value == "4"
    assert stored(person) == {"age": 1, "w1": 4}
    assert response_of(person).pages_done == 1


def test_back_keeps_a_half_answered_page_and_shows_the_earlier_one(person):
    go_to_page(person, 2)
    assert person.send({"q-w1": 2, "back": 1}).questions["q-age"].value == "1"
    assert person.send({}).questions["q-w1"].value == "2"


def test_the_private_link_resumes_on_another_device_with_autosaved_answers(person):
    page = go_to_page(person, 2)
    assert person.request(page.url + "save/", page.hidden | {"q-w2": 5})[0] == 204
    elsewhere = Participant(Client()).open(person.link)
    assert (elsewhere.url, elsewhere.questions["q-w2"].value) == (page.url, "5")


def test_correcting_a_page_changes_the_answer_but_not_its_time(person):
    Response.objects.update(page_shown_at=F("page_shown_at") - timedelta(seconds=1000))
    person.open(person.page.url)
    go_to_page(person, 3, w1=1)
    before = unpack_seconds(response_of(person).page_seconds)
    assert 1000 < before[0] < 2000
    assert before[1] < 1000
    person.open(person.link + "2/")
    person.answer_page(w1=5)
    assert stored(person)["w1"] == 5
    assert unpack_seconds(response_of(person).page_seconds) == before


def test_a_question_is_stepped_over_unless_its_condition_holds(person):
    go_to_page(person, 3)
    assert "Page 4 of 4" in person.answer_page(pet=2).html
    person.finish()
    seconds = unpack_seconds(response_of(person).page_seconds)
    assert [math.isnan(one) for one in seconds] == [False, False, False, True, False]


def test_changing_an_answer_erases_what_hung_on_it(person):
    go_to_page(person, 5)
    assert "pet_kind" in stored(person)
    person.open(person.link + "3/")
    person.answer_page(pet=2)
    assert not stored(person).keys() & {"pet_kind", "toy"}


def test_a_question_brought_up_late_is_asked_before_the_end(person):
    last = go_to_page(person, 5, pet=2)
    person.open(person.link + "3/")
    person.answer_page(pet=1)
    person.page = last
    assert "q-pet_kind" in person.answer_page().questions
    assert response_of(person).status == "partial"
    person.finish()
    assert response_of(person).status == "complete"


def test_an_optional_answer_can_be_skipped_or_cleared(person):
    go_to_page(person, 5, toy=1)
    person.send({"back": 1})
    assert person.send({"q-toy": ""}).url.endswith("/5/")
    assert "toy" not in stored(person)


def test_a_screen_out_ends_the_survey_unanalysed(person):
    assert "different group of people" in person.answer_page(age=2).html
    assert (response_of(person).status, response_of(person).included) == ("screened_out", False)
    assert not person.open(person.link + "1/", {"q-age": 1}).questions
    assert stored(person) == {"age": 2}


def test_a_screen_out_cannot_be_passed_by_autosaving_it_later(person):
    last = go_to_page(person, 5)
    person.request(person.link + "1/save/", {"q-age": 2})
    person.page = last
    assert person.answer_page().questions["q-age"].value == "2"


def test_the_last_page_sent_twice_gives_one_record_and_the_same_closing_page(person):
    last = go_to_page(person, 5)
    closing = person.send({"q-story": "First"})
    before = everything_stored()
    assert person.open(last.url, last.hidden | {"q-story": "Second"}).html == closing.html
    assert everything_stored() == before


def test_answers_and_status_are_stored_together_or_not_at_all(person, monkeypatch):
    go_to_page(person, 5)
    before = everything_stored()
    with monkeypatch.context() as patch:
        patch.setattr(TextSample.objects, "bulk_create", lambda *_, **__: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            person.answer_page()
    assert everything_stored() == before
    person.finish()
    assert response_of(person).texts.count() == 1


def test_written_text_comes_back_as_text(person):
    page = go_to_page(person, 5)
    person.request(page.url + "save/", {"q-story": " </textarea><gap>\r\né\0 "})
    assert person.open(page.url).questions["q-story"].value == "</textarea><gap>\né"


def test_too_long_a_text_is_handed_back_to_be_shortened(person):
    go_to_page(person, 5)
    text = "a" * (MAX_TEXT_CHARACTERS + 1)
    page = person.send({"q-story": text})
    assert "Shorten this" in page.html
    assert page.questions["q-story"].value == text
    assert response_of(person).status == "partial"


@pytest.mark.parametrize(
    ("number", "fields", "status"),
    [
        (2, {"q-w1": 6}, 400),
        (2, {"q-w1": "0"}, 400),
        (2, {"q-w1": ""}, 400),
        (2, {"q-w1": "٣"}, 400),
        (2, {"q-w1": [1, 2]}, 400),
        (2, {"q-pet": 1}, 400),
        (2, {"stamp": "1.2.1"}, 400),
        (3, {}, 400),
        (0, {}, 400),
        (10**30, {}, 400),
        (2, {"padding": "x" * 3_000_000}, 413),
    ],
    ids=lambda value: str(value)[:20],
)
@pytest.mark.parametrize("suffix", ["", "save/"])
def test_bad_input_gets_a_clear_page_and_changes_nothing(person, number, fields, status, suffix):
    go_to_page(person, 2)
    before = everything_stored()
    page = person.open(f"{person.link}{number}/{suffix}", person.choices() | fields)
    assert page.status == status
    assert re.search("could not be saved|too much to send", page.html)
    assert everything_stored() == before


def test_another_persons_page_is_refused(person):
    other = Participant(Client())
    other.start("/s/small/")
    assert person.open(person.page.url, other.page.hidden | {"q-age": 1}).status == 400
    assert stored(person) == stored(other) == {}


def test_pages_ahead_and_unknown_links_do_not_open(person):
    assert person.open(person.link + "4/").url.endswith("/1/")
    assert person.open("/r/00000000-0000-4000-8000-000000000000/").status == 404


def test_people_part_way_finish_their_own_version(person, small):
    edited = SMALL.replace(questions=(statement("new"), *SMALL.questions[1:3]))
    definition = edited.model_dump(mode="json")
    small.versions.create(number=2, definition=definition, published_at=timezone.now())
    person.finish(**USUAL)
    newcomer = take_survey("/s/small/", Client())
    assert stored(person).keys() == SMALL.positions.keys() - {"story"}
    assert stored(newcomer).keys() == {"new", "w1", "w2"}


def test_random_order_is_fixed_for_a_person_and_leaves_the_columns_alone(client, db):
    items = tuple(statement(f"i{number}") for number in range(8))
    kind = SMALL.question("pet_kind").replace(show_if=None)
    study = small_study(questions=(*items, kind), shuffle_items=True, shuffle_options=True)
    questionnaire, seen = study.versions.get().questionnaire, set()
    for seed in range(4):
        person = Participant(client, seed)
        names = list(person.start("/s/small/").questions)
        assert list(person.open(person.link).questions) == names
        options = list(person.answer_page().questions["q-pet_kind"].options)
        person.finish()
        order_seed = response_of(person).order_seed
        assert names == [f"q-i{at}" for at in shown_order(questionnaire, order_seed)[:8]]
        assert options == [one.label for one in option_order(questionnaire, 8, order_seed)]
        assert {key: str(code) for key, code in stored(person).items()} == person.given
        seen.add(tuple(names))
    assert len(seen) > 1


def test_researchers_wording_stays_text_in_any_language(client, db):
    nasty = '"><script>x</script><gap>'
    options = [{"code": 1, "label": nasty}]
    question = statement(nasty, text=nasty).replace(options=options)
    small_study(title=nasty, consent=nasty, language="ar-EG", questions=(question,))
    person = Participant(client)
    for page in (person.open("/s/small/"), person.start("/s/small/"), person.send({})):
        assert "<script>x" not in page.html
        assert '<html lang="ar-EG" dir="rtl">' in page.html
    person.finish()
    assert stored(person) == {nasty: 1}


def test_the_interface_follows_the_questionnaires_language_not_the_browsers(db, settings, tmp_path):
    catalogue = tmp_path / "de" / "LC_MESSAGES" / "django.mo"
    catalogue.parent.mkdir(parents=True)
    # A compiled catalogue of one message: a header, two (length, offset) pairs and the strings.
    catalogue.write_bytes(
        struct.pack("<9I", 0x950412DE, 0, 1, 20, 28, 8, 36, 6, 45) + b"Continue\0Weiter\0"
    )
    settings.LOCALE_PATHS = [tmp_path]
    small_study(slug="de", language="de")
    small_study(slug="en")
    for slug, browser, word in (("de", "en", "Weiter"), ("en", "de", "Continue")):
        person = Participant(Client(headers={"Accept-Language": browser}))
        assert f">{word}</button>" in person.start(f"/s/{slug}/").html


def test_taking_a_survey_loads_no_numerical_library(install):
    loaded = install.python("""
import sys
from django.test import Client
from tests.surveys.taking.small import USUAL, change, small_study
from tests.taking import take_survey
change(small_study(), shows_results=False)
take_survey("/s/small/", Client(SERVER_NAME="localhost"), **USUAL)
print(sys.modules.keys() & {"numpy", "pandas", "sklearn", "numba", "celery"})
""")
    assert loaded == "set()"


def test_participants_pages_keep_the_protective_headers(client, person):
    for url in (person.page.url, person.link + "nothing/", "/s/unknown/"):
        headers = client.get(url).headers
        assert (headers["Cache-Control"], headers["X-Frame-Options"]) == ("no-store", "DENY")
        assert headers["Referrer-Policy"] == "same-origin"
        assert "default-src 'none'" in headers["Content-Security-Policy"]
