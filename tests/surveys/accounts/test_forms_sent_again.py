"""A form that is sent twice, or after its sign-in has ended."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from copy import deepcopy
from datetime import timedelta

import pytest
from django.contrib.sessions.models import Session
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test import Client
from django.utils import timezone

from surveys.editor.queries import draft_state
from surveys.models import SentForm
from surveys.web import sent_forms
from tests.guards.crawling import Document
from tests.support import PASSWORD

SETTINGS, WORDING = "/studies/s/settings/", "/studies/s/questionnaire/wording/"
SIMULATE, LOGIN = f"{SETTINGS}simulated/", "/accounts/login/"
SIGN_IN = {"username": "owner@example.org", "password": PASSWORD}
CONSENT = 'An hour’s work.\n\n"<b>" & more.'


@pytest.fixture
def browser_of_owner(owner):
    owner.set_password(PASSWORD)
    owner.save()
    client = Client(enforce_csrf_checks=True, headers={"Origin": "http://testserver"})
    client.force_login(owner)
    return client


def token(client, url=SETTINGS):
    return Document(url, client.get(url).text).forms[-1].token


def filled_in(page):
    form = Document("", page.text).forms[-1]
    return form.token | form.values


def twin(client):
    """The browser as it was at the second click, before any answer had come."""
    other = Client(enforce_csrf_checks=True, headers={"Origin": "http://testserver"})
    other.cookies = deepcopy(client.cookies)
    return other


def test_clicks_at_the_same_moment_add_people_once(transactional_db, browser_of_owner, study):
    form, start = token(browser_of_owner) | {"people": 30}, threading.Barrier(3)

    def click(client):
        with closing(connection):
            start.wait()
            return client.post(SIMULATE, form).url

    clients = [twin(browser_of_owner) for _ in range(3)]
    with ThreadPoolExecutor(3) as pool:
        (address,) = set(pool.map(click, clients))
    assert study.responses.count() == 30
    said = [list(map(str, one.get(SETTINGS).context["messages"])) for one in clients]
    assert address.startswith("/studies/s/")
    assert said[0] == said[1] == said[2] != []


def test_a_new_page_or_other_content_is_not_a_repeat(browser_of_owner, study):
    first, second = token(browser_of_owner), token(browser_of_owner)
    for page, people in ((first, 1), (first, 1), (first, 2), (second, 1)):
        browser_of_owner.post(SIMULATE, page | {"people": people})
    assert study.responses.count() == 4


@pytest.mark.parametrize(
    ("page", "fields", "second_button"),
    [
        ("question/", {"seen": "new", "kind": "number", "text": "Age?"}, {"then": "another"}),
        ("paste/", {"shape": "questions", "pasted": "Age?"}, {}),
        ("", {"duplicate": "", "selected": "walks"}, {}),
    ],
)
def test_the_editor_adds_a_question_once(browser_of_owner, study, page, fields, second_button):
    url = f"/studies/s/questionnaire/{page}"
    form, before = token(browser_of_owner, url) | fields, draft_state(study).questionnaire
    for button in ({}, {}, second_button):
        browser_of_owner.post(url, form | button)
    assert len(draft_state(study).questionnaire.questions) == len(before.questions) + 1


def test_a_ready_made_question_is_added_once_from_two_open_pages(browser_of_owner, study):
    url = "/studies/s/questionnaire/ready-made/"
    for page in [token(browser_of_owner, url) for _ in range(2)]:
        browser_of_owner.post(url, page | {"keys": "age"})
    assert [key for key in draft_state(study).questionnaire.positions if "age" in key] == ["age"]


def test_a_refused_form_may_be_sent_again(browser_of_owner, study, respond):
    form, real = token(browser_of_owner) | {"people": 2}, respond()
    browser_of_owner.post(SIMULATE, form)
    real.delete()
    browser_of_owner.post(SIMULATE, form)
    assert study.responses.count() == 2


def test_a_form_that_never_ended_is_not_run_again(browser_of_owner, study, monkeypatch):
    monkeypatch.setattr(sent_forms, "WAIT_SECONDS", 0.1)
    form = token(browser_of_owner) | {"people": 1}
    browser_of_owner.post(SIMULATE, form)
    SentForm.objects.update(redirect_to="")
    assert browser_of_owner.post(SIMULATE, form).status_code == 409
    assert study.responses.count() == 1
    SentForm.objects.update(sent_at=timezone.now() - timedelta(days=2))
    sent_forms.forget_old_forms()
    assert not SentForm.objects.exists()


@pytest.mark.parametrize("first_answer_came", [False, True])
def test_a_double_click_on_joining_signs_in(browser_of_owner, study, first_answer_came):
    invitation = token(browser_of_owner) | {"email": "ada@example.org", "role": 1}
    link = browser_of_owner.post(f"{SETTINGS}team/", invitation, follow=True).context["link"]
    ada = twin(Client())
    form = token(ada, link) | dict.fromkeys(("new_password1", "new_password2"), PASSWORD)
    (ada if first_answer_came else twin(ada)).post(link, form)
    assert ada.post(link, form).url == "/studies/s/"
    assert ada.get("/").status_code == 200


def test_a_token_is_made_once_and_stored_nowhere(browser_of_owner, owner, study):
    form = token(browser_of_owner) | {"name": "R"}
    pages = [browser_of_owner.post("/accounts/me/tokens/", form, follow=True) for _ in range(2)]
    (secret,) = {page.context["secret"] for page in pages}
    assert owner.api_tokens.count() == 1
    assert Client().get("/api/studies", headers={"Authorization": f"Bearer {secret}"}).json()
    stored = [*SentForm.objects.values(), *(one.get_decoded() for one in Session.objects.all())]
    assert secret[-20:] not in str(stored)


def test_text_survives_an_ended_sign_in_and_a_wrong_password(browser_of_owner, study):
    page = filled_in(browser_of_owner.get(WORDING)) | {"consent": CONSENT}
    Session.objects.all().delete()
    for password in (None, "a wrong guess", PASSWORD):
        assert draft_state(study).questionnaire.consent != CONSENT
        sign_in = {"sign-in-username": "owner@example.org", "sign-in-password": password}
        reply = browser_of_owner.post(WORDING, page | (sign_in if password else {}))
        assert "a wrong guess" not in reply.text
        page = filled_in(reply) if reply.status_code == 403 else None
    assert (reply.url, draft_state(study).questionnaire.consent) == (WORDING, CONSENT)


def test_text_survives_signing_in_again_in_another_tab(browser_of_owner, study):
    form = filled_in(browser_of_owner.get(WORDING)) | {"consent": CONSENT}
    browser_of_owner.post(LOGIN, token(browser_of_owner, LOGIN) | SIGN_IN)
    foreign = browser_of_owner.post(WORDING, form, headers={"Origin": "https://example.com"})
    assert "<form" not in foreign.text
    browser_of_owner.post(WORDING, filled_in(browser_of_owner.post(WORDING, form)))
    assert draft_state(study).questionnaire.consent == CONSENT


def test_a_held_form_asks_for_its_file_again(browser_of_owner, study):
    form = token(browser_of_owner) | {"name": "New", "file": SimpleUploadedFile("my.toml", b"x")}
    Session.objects.all().delete()
    held = browser_of_owner.post("/new-study/", form)
    assert ("my.toml" in held.text, Document("", held.text).forms[-1].files) == (True, ["file"])
