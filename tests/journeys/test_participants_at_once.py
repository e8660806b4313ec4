"""Requests that race, against a real server on each database."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tests.support import Install
from tests.surveys.taking.small import USUAL, go_to_page
from tests.taking import Participant, take_survey

TRIES = 5


@pytest.fixture(scope="module", params=["sqlite", "postgres"])
def site(request, new_folder):
    database = {}
    if request.param == "postgres":
        database["PERSENSE_DATABASE_URL"] = request.getfixturevalue("new_database")()
    with Install(new_folder(), **database) as install:
        install.python("from tests.surveys.taking.small import small_study; small_study()")
        install.serve("--no-worker")
        yield install


def fetch(url, data=None):
    with closing(Participant()) as sender:
        return sender.open(url, data)


def at_once(*requests):
    with ThreadPoolExecutor(len(requests)) as pool:
        pages = list(pool.map(lambda request: fetch(*request), requests))
    assert all(page.status < 500 for page in pages)
    return pages


def someone_on(site, number):
    with closing(Participant()) as person:
        person.start(f"{site.url}/s/small/")
        go_to_page(person, number)
    return person


def test_one_panel_id_arriving_many_times_gets_one_response(site):
    before = site.python("print(Response.objects.count())")
    for number in range(TRIES):
        entry = (f"{site.url}/s/small/?PROLIFIC_PID=p{number}", {"consent": "yes"})
        assert any(page.questions for page in at_once(*[entry] * 4))
    counts = site.python("print(Response.objects.count(), Identity.objects.count())")
    assert counts == f"{int(before) + TRIES} {TRIES}"


def test_autosaves_from_several_tabs_all_count_and_none_undoes_a_submit(site):
    for _ in range(TRIES):
        page = someone_on(site, 2).page
        at_once(*((page.url + "save/", page.hidden | {name: 4}) for name in page.questions))
        assert {asked.value for asked in fetch(page.url).questions.values()} == {"4"}
        late = (page.url + "save/", page.hidden | {"q-w1": 1})
        at_once(late, (page.url, page.hidden | {"q-w1": 5}), late)
        assert fetch(page.url).questions["q-w1"].value == "5"


def test_finishing_twice_at_once_gives_one_record_and_one_closing_page(site):
    for _ in range(TRIES):
        person = someone_on(site, 5)
        pages = at_once(*[(person.page.url, person.page.hidden | {"q-story": "Once"})] * 3)
        assert {page.url for page in pages} == {person.link + "results/"}
        assert fetch(person.link + "answers.csv").html.count("Once") == 1


def test_nothing_in_flight_outlives_a_withdrawal(site):
    for _ in range(TRIES):
        person = someone_on(site, 5)
        form, withdraw = {"q-story": "Regretted"}, (person.link + "withdraw/", {})
        at_once((person.page.url + "save/", form), withdraw, (person.page.url, form), withdraw)
        assert "You have withdrawn" in fetch(person.link).html
    left = "TextSample.objects.filter(text='Regretted').count()"
    assert (
        site.python(f"print({left}, Response.objects.filter(status='withdrawn').count())")
        == f"0 {TRIES}"
    )


def test_a_crowd_at_once_loses_no_answer(site):
    people = 20 if "PERSENSE_DATABASE_URL" in site.environment else 100

    def take(seed):
        person = take_survey(f"{site.url}/s/small/", seed=seed, **USUAL)
        rows = [row.split(",") for row in fetch(person.link + "answers.csv").html.splitlines()]
        assert {row[0]: row[3] or row[2] for row in rows[1:]} == person.given

    with ThreadPoolExecutor(people) as pool:
        list(pool.map(take, range(people)))


def test_no_limited_link_is_made_while_an_answer_is_being_committed(site):
    with closing(Participant()) as person:
        person.start(f"{site.url}/s/small/?PROLIFIC_PID=overtaken")
    script = """
from concurrent.futures import ThreadPoolExecutor, wait
from django.db import transaction
from surveys.taking import answering, limited, snapshots
read = snapshots.find_response(Identity.objects.get(external_id="overtaken").response.token)
with ThreadPoolExecutor() as pool, transaction.atomic():
    answering.save_draft(snapshot=read, page_answers=answering.PageAnswers(), author=None)
    wait([link := pool.submit(limited.issue_link, read)], timeout=0.5)
print(link.result())
"""
    assert site.python(script) == "None"
