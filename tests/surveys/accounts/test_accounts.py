import re

import pytest
from django.contrib.auth.models import User
from django.core.exceptions import ImproperlyConfigured
from django.test import Client

from persense_site.mail import mail_settings
from surveys.accounts.forms import tries_from_address
from tests.support import PASSWORD

NEW_PASSWORD = dict.fromkeys(["new_password1", "new_password2"], "another long phrase")


@pytest.fixture
def ada(db):
    return User.objects.create_user("ada@example.org", "ada@example.org", PASSWORD)


def sign_in(email, password=PASSWORD, address="192.0.2.1"):
    sent = {"username": email, "password": password}
    return Client().post("/accounts/login/", sent, REMOTE_ADDR=address).status_code


def test_an_address_signs_in_however_it_is_typed(ada):
    assert sign_in(" Ada@Example.org ") == 302


def test_guessing_is_stopped_without_locking_the_owner_out(ada):
    guesses = [sign_in("ada@example.org", f"guess {n}") for n in range(11)]
    assert guesses == [200] * 10 + [429]
    assert sign_in("ADA@example.org") == 429
    assert sign_in("ada@example.org", address="192.0.2.2") == 302


def test_a_classroom_behind_one_address_gets_in_despite_typing_errors(db):
    for number in range(60):
        email = User.objects.create_user(f"student{number}@example.org", password=PASSWORD).username
        assert [sign_in(email, "typo"), sign_in(email)] == [200, 302]


def test_trying_many_accounts_from_one_address_is_stopped(db, monkeypatch):
    monkeypatch.setattr(tries_from_address, "limit", 3)
    assert [sign_in(f"{n}@example.org") for n in range(4)] == [200, 200, 200, 429]


def test_a_reset_link_ignores_the_host_header_and_works_once(client, ada, mail_server, mailoutbox):
    pages = [
        client.post("/accounts/forgot/", {"email": email}, HTTP_HOST="localhost:9").url
        for email in ("nobody@example.org", "Ada@example.org")
    ]
    assert pages[0] == pages[1]
    (message,) = mailoutbox
    path = re.search(r"https://persense\.example\.org(/\S+)", message.body)[1]
    assert client.post(client.get(path).url, NEW_PASSWORD).url == "/"
    assert sign_in("ada@example.org", "another long phrase") == 302
    assert "has been used" in Client().get(path).text


def test_resets_cannot_flood_an_inbox(client, ada, mail_server, mailoutbox):
    for _ in range(5):
        client.post("/accounts/forgot/", {"email": "ada@example.org"})
    assert len(mailoutbox) == 3


def test_without_mail_the_reset_page_says_whom_to_ask_and_shows_no_link(client, ada):
    page = client.post("/accounts/forgot/", {"email": "ada@example.org"}).text
    assert "persense create_user" in page
    assert "set-password" not in page


def test_changing_the_password_signs_other_devices_out(client, ada):
    other = Client()
    for device in (client, other):
        device.force_login(ada)
    client.post("/accounts/me/", NEW_PASSWORD | {"old_password": PASSWORD})
    assert (client.get("/").status_code, other.get("/").status_code) == (200, 302)


def test_the_mail_url_becomes_settings():
    found = mail_settings("smtp+tls://me%40example.org:p%2Fw@mail.example.org", "https://x")
    assert (found["EMAIL_HOST_USER"], found["EMAIL_HOST_PASSWORD"]) == ("me@example.org", "p/w")
    assert (found["EMAIL_PORT"], found["EMAIL_USE_TLS"], found["EMAIL_USE_SSL"]) == (
        587,
        True,
        False,
    )


@pytest.mark.parametrize(
    ("url", "public_url"), [("mail.example.org", "x"), ("smtp://a:b", "x"), ("smtp://a", "")]
)
def test_unusable_mail_settings_are_refused_at_start(url, public_url):
    with pytest.raises(ImproperlyConfigured, match="PERSENSE_"):
        mail_settings(url, public_url)
