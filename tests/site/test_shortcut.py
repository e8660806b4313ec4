"""The short cut gives participants the replies that Django's own handler would."""

import re
from urllib.parse import urlencode

import pytest
from django.core.handlers.wsgi import WSGIHandler
from django.core.signals import request_started
from django.db import OperationalError

from persense_site.shortcut import ShortcutHandler
from surveys.taking import rendering
from tests.surveys.taking.small import small_study
from tests.taking import FORM_ENCODING, Participant

pytestmark = pytest.mark.django_db(transaction=True)
# The researchers' middleware adds these.
NOT_FOR_PARTICIPANTS = {"Vary", "Content-Language"}
DRAWN_ANEW = re.compile(r'name="(tab|ticket)" value="\w+"')


@pytest.fixture
def person(client, owner):
    small_study(owner)
    person = Participant(client)
    person.start("/s/small/")
    return person


@pytest.fixture
def reply_of(rf):
    def reply_of(handler, method, path, body="", **environ):
        started = []
        request = rf.generic(method, path, body, FORM_ENCODING, **environ)
        content = b"".join(handler(request.environ, lambda *reply: started.extend(reply)))
        status, headers = started
        kept = {name: value.strip() for name, value in headers if name not in NOT_FOR_PARTICIPANTS}
        assert int(kept.pop("Content-Length", len(content))) == len(content)
        return int(status[:3]), kept, DRAWN_ANEW.sub("", content.decode())

    return reply_of


def test_both_handlers_give_the_same_replies(person, reply_of, settings):
    settings.DATA_UPLOAD_MAX_NUMBER_FIELDS = 50
    page, answers = person.page.url, urlencode(person.page.hidden | person.choices())
    cases = [
        (200, "GET", "/s/small/"),
        (200, "GET", page),
        (204, "POST", f"{page}save/", answers),
        (400, "POST", f"{page}save/", answers + "&q-unknown=%FF"),
        (400, "POST", f"{page}save/", "a=1&" * 60),
        (413, "POST", page, "a" * (settings.DATA_UPLOAD_MAX_MEMORY_SIZE + 1)),
        (405, "GET", f"{page}save/"),
        (302, "GET", person.link),
        (301, "GET", page.removesuffix("/")),
        (200, "GET", f"{person.link}answers.csv"),
        (302, "POST", f"{person.link}clear/"),
        (404, "GET", f"/r/{'0' * 8}-0000-0000-0000-{'0' * 12}/1/"),
        (404, "GET", "/s/é/"),
    ]
    shortcut, plain = ShortcutHandler(), WSGIHandler()
    for status, *request in cases:
        replies = [reply_of(handler, *request) for handler in (shortcut, plain)]
        for _, headers, _ in replies:
            # A cookie's expiry holds the time.
            headers["Set-Cookie"] = re.sub("expires=[^;]+", "", headers.get("Set-Cookie", ""))
        assert replies[0] == replies[1], request[:2]
        assert replies[0][0] == status, request[:2]


def test_only_an_allowed_host_over_https_takes_the_short_cut(person, reply_of, settings):
    settings.SECURE_SSL_REDIRECT, settings.SECURE_HSTS_SECONDS = True, 60
    settings.SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    handler, page, through_django = ShortcutHandler(), person.page.url, []

    def note(**signal):
        through_django.append(signal)

    request_started.connect(note)
    status, headers, _ = reply_of(handler, "GET", page, HTTP_X_FORWARDED_PROTO="https")
    assert (status, headers["Strict-Transport-Security"], through_django) == (200, "max-age=60", [])
    assert reply_of(handler, "GET", page)[0] == 301
    elsewhere = {"HTTP_X_FORWARDED_PROTO": "https", "HTTP_HOST": "other.example.org"}
    assert reply_of(handler, "GET", page, **elsewhere)[0] == 400
    assert len(through_django) == 2


def test_an_outage_gets_the_page_that_says_so(person, reply_of, monkeypatch):
    def unreachable(token):
        raise OperationalError

    monkeypatch.setattr(rendering, "find_response", unreachable)
    status, headers, _ = reply_of(ShortcutHandler(), "GET", person.page.url)
    assert (status, headers["Cache-Control"]) == (503, "no-store")
