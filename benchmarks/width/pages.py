"""The pages of researchers and participants, through Django's test client."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from django.db import connection
from django.test import Client

from benchmarks.width.measures import PAGES, PAGES_AFTER, SLUG, Measure
from surveys.accounts.services import ensure_user
from surveys.models import Study
from surveys.studies.revisions import mark_changed
from tests.study_pages import study_pages
from tests.taking import Participant, take_survey

ENTRY = f"/s/{SLUG}/"
EMAIL = "researcher@example.org"
VISITS = 3
# As in tests/guards/who_may.txt, with whether it is the change that `taking_part` times.
TAKING_ROUTES = {
    *((route, False) for route in ("/s/<slug>/", "/r/<token>/<number>/", "/r/<token>/results/")),
    *((route, True) for route in ("/r/<token>/<number>/", "/r/<token>/<number>/save/")),
}


def visitor(**options: Any) -> Client:
    return Client(HTTP_HOST="127.0.0.1", **options)


def signed_in() -> Client:
    user = ensure_user(email=EMAIL, admin=True)
    client = visitor()
    client.force_login(user)
    return client


def one_more_finishes(seed: int) -> Participant:
    return take_survey(ENTRY, visitor(), seed)


def timed(table: str, name: str, work: Callable[[], object]) -> Measure:
    queries = 0

    def count(execute: Callable[..., Any], *arguments: Any) -> Any:
        nonlocal queries
        queries += 1
        return execute(*arguments)

    with connection.execute_wrapper(count):
        started = time.process_time()
        work()
        return Measure(table, name, time.process_time() - started, str(queries))


def taking_part(seed: int) -> Iterator[Measure]:
    """Single requests, without following their redirects."""
    person = Participant(visitor(), seed)
    yield timed(PAGES, "participant: entry, with a target", partial(person.request, ENTRY))
    person.start(ENTRY)
    yield timed(PAGES, "participant: a page", partial(person.request, person.page.url))
    so_far = person.page.hidden | dict(list(person.choices().items())[:1])
    autosave = partial(person.request, f"{person.page.url}save/", so_far)
    yield timed(PAGES, "participant: autosave", autosave)
    person.open(person.page.url)
    saves = []
    while "stamp" in person.page.hidden:
        send = partial(person.request, person.page.url, person.page.hidden | person.choices())
        saves.append(timed(PAGES, "participant: saving a page", send))
        last_url = person.page.url
        if person.open(person.link).url == last_url:
            raise RuntimeError(f"{last_url} was not accepted")
    yield saves[0]
    yield saves[-1]._replace(name="participant: the last page")
    yield timed(PAGES, "participant: results", partial(person.request, f"{person.link}results/"))


def measure_pages(people: int, seed: int) -> Iterator[Measure]:
    study, client = Study.objects.get(slug=SLUG), signed_in()
    pages = study_pages(study, client)
    settled = {
        name: min(timed(PAGES, name, partial(client.get, url)) for _ in range(VISITS))
        for name, url in pages.items()
    }
    yield from settled.values()
    for tries in zip(*(list(taking_part(seed + n)) for n in range(1, VISITS + 1)), strict=True):
        yield min(tries)
    for name, url in pages.items():
        # What a finisher does to the study, again for each page, since pages share summaries.
        mark_changed(study.pk)
        after = timed(PAGES_AFTER, name, partial(client.get, url))
        if after.beside != settled[name].beside:
            yield after
