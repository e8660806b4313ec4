"""Access that must end: with a new password, a claimed address, and a deleted account."""

import re
from importlib import import_module
from io import StringIO
from pathlib import Path
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.core.management import CommandError, call_command
from django.db import connection
from django.test import Client

from analysis import sweep
from analysis.models import Job
from analysis.models.praise import Corpus
from surveys.accounts import teams
from surveys.accounts.services import ensure_user, is_unconfirmed, set_password_path
from surveys.accounts.signals import DEMO_EMAIL
from surveys.accounts.tokens import create_token, user_with_token
from surveys.models import MemberRole, UnconfirmedAddress
from surveys.studies.services import create_study
from tests.support import PASSWORD
from tests.surveys.core.questionnaires import pets

MIGRATIONS = Path(apps.get_app_config("surveys").path, "migrations")
ADA = "ada@example.org"
NEW_PASSWORD = dict.fromkeys(("new_password1", "new_password2"), PASSWORD)


def join(study, owner):
    invited = teams.invite(study=study, email=ADA, role=MemberRole.VIEWER, user=owner)
    (client := Client()).post(invited.path, NEW_PASSWORD)
    return client, create_token(user=User.objects.get(username=ADA), name="R")


def set_password(path):
    (client := Client()).post(client.get(path).url, NEW_PASSWORD)
    return client


@pytest.mark.parametrize(
    "command", [("create_user", ADA, "--admin"), ("create_study", "t", "--owner", ADA.upper())]
)
def test_naming_a_claimed_address_takes_it_from_whoever_claimed_it(study, owner, command):
    claimer, token = join(study, owner)
    call_command(*command, stdout=(link := StringIO()), stderr=(said := StringIO()))
    assert "anyone could have held" in said.getvalue()
    assert (claimer.get("/").status_code, user_with_token(token)) == (302, None)
    assert not claimer.login(username=ADA, password=PASSWORD)
    ada = set_password(re.search(r"/accounts/\S+", link.getvalue())[0])
    call_command("create_study", "u", "--owner", ADA)
    assert ada.get("/studies/u/settings/").status_code == 200


def test_a_mailed_invitation_proves_the_address(study, owner, mail_server):
    ada, _token = join(study, owner)
    call_command("create_study", "t", "--owner", ADA)
    assert ada.get("/studies/t/settings/").status_code == 200


def test_a_new_password_revokes_tokens_but_the_first_one_does_not(owner):
    def tokens_left_after(action):
        owner.refresh_from_db()
        token = create_token(user=owner, name="R")
        action()
        return user_with_token(token) is not None

    def change():
        (client := Client()).force_login(owner)
        client.post("/accounts/me/", NEW_PASSWORD | {"old_password": PASSWORD})

    def hash_anew():
        User.objects.update(password=(weak := make_password(PASSWORD, salt="short")))
        assert Client().login(username=owner.username, password=PASSWORD)
        assert User.objects.get().password != weak

    assert tokens_left_after(lambda: set_password(set_password_path(owner)))
    assert tokens_left_after(hash_anew)
    assert not tokens_left_after(lambda: set_password(set_password_path(owner)))
    assert not tokens_left_after(change)


@pytest.mark.parametrize(
    "arrive", [lambda: ensure_user(email=ADA), lambda: create_study(slug="t", questionnaire=pets())]
)
def test_the_demo_account_is_no_admin_beside_another_account_or_study(db, arrive):
    assert ensure_user(email=DEMO_EMAIL, admin=True).is_superuser
    arrive()
    assert not User.objects.filter(is_superuser=True).exists()


def test_the_upgrade_finds_claimed_addresses_and_demotes_the_demo(study, owner):
    join(study, owner)
    UnconfirmedAddress.objects.all().delete()
    ensure_user(email=DEMO_EMAIL, admin=True)
    (name,) = {one.stem for one in MIGRATIONS.glob("*_earlier_accounts_and_ids.py")}
    import_module(f"surveys.migrations.{name}").settle(apps, SimpleNamespace(connection=connection))
    assert (is_unconfirmed(ADA), is_unconfirmed(owner.username)) == (True, False)
    assert not User.objects.filter(is_superuser=True).exists()


def test_a_deleted_account_leaves_no_address_and_no_way_in(study, owner):
    ada, token = join(study, owner)
    user = User.objects.get(username=ADA)
    Corpus.objects.create(name="Mine", owner=user).files.create(name="mine.txt", state="ready")
    assert "not your password" in ada.post("/accounts/me/delete/", {"password": "guess"}).text
    assert ada.post("/accounts/me/delete/", {"password": PASSWORD}).url == "/accounts/login/"
    assert ADA not in str([list(model._base_manager.values()) for model in apps.get_models()])
    assert (ada.get("/").status_code, user_with_token(token)) == (302, None)
    assert (study.memberships.get().user, Corpus.objects.count()) == (owner, 0)
    sweep.tidy()
    assert Job.objects.filter(handler="praise_corpus.clear_discarded").exists()
    assert join(study, owner)[0].get("/").status_code == 200


def test_a_studys_only_owner_cannot_be_deleted(study, owner, member):
    with pytest.raises(CommandError, match="only owner of “Pets”"):
        call_command("delete_user", owner.username)
    heir = member(study, MemberRole.OWNER)
    call_command("delete_user", owner.username)
    assert study.memberships.get().user == heir
