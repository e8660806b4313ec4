import re

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from surveys.accounts.services import ensure_user
from surveys.models import MemberRole
from tests.support import PASSWORD, free_port

TEAM = "/studies/s/settings/team/"
NEW_PASSWORD = {"new_password1": PASSWORD, "new_password2": PASSWORD}


def invite(client, email="Ada@example.org", role=MemberRole.ANALYST):
    page = client.post(TEAM, {"email": email, "role": role}, follow=True).text
    return re.search(r"http\S+/accounts/invitation/[\w-]+/", page)[0]


def roles(study):
    return dict(study.memberships.values_list("user__username", "role"))


def test_without_mail_a_link_is_shown_that_makes_an_account_once(owner_client, study):
    link, ada = invite(owner_client), Client()
    assert link.split("/")[-2] not in str(list(study.invitations.values()))
    weak = dict.fromkeys(NEW_PASSWORD, "password")
    assert "too common" in ada.post(link, weak).text
    assert ada.post(link, NEW_PASSWORD).url == "/studies/s/"
    assert roles(study)["ada@example.org"] == MemberRole.ANALYST
    assert ada.get("/studies/s/field/").status_code == 200
    assert Client().post(link, NEW_PASSWORD).status_code == 404


@pytest.mark.parametrize("made_after_the_invitation", [False, True])
def test_the_link_cannot_take_over_an_account(owner_client, study, made_after_the_invitation):
    if not made_after_the_invitation:
        ensure_user(email="ada@example.org")
    link, inviter_signed_out = invite(owner_client), Client()
    ada = ensure_user(email="ada@example.org")
    assert "Sign in to join" in inviter_signed_out.post(link, NEW_PASSWORD).text
    assert "for another account" in owner_client.post(link, NEW_PASSWORD).text
    assert not User.objects.get(pk=ada.pk).has_usable_password()
    assert inviter_signed_out.get("/").status_code == 302
    assert "ada@example.org" not in roles(study)

    herself = Client()
    herself.force_login(ada)
    herself.post(link)
    assert "ada@example.org" in roles(study)


def test_with_mail_the_link_goes_only_to_its_address(owner_client, study, mail_server, mailoutbox):
    page = owner_client.post(TEAM, {"email": "ada@example.org", "role": 1}, follow=True)
    (message,) = mailoutbox
    path = re.search(r"https://persense\.example\.org(\S+)", message.body)[1]
    assert (message.to, path in page.text) == (["ada@example.org"], False)
    assert "Join “Pets”" in Client().get(path).text


def test_if_the_mail_server_is_down_the_link_is_shown(owner_client, study, mail_server, settings):
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", free_port()
    assert invite(owner_client).startswith("https://persense.example.org/accounts/invitation/")


def test_reloading_keeps_the_link_and_only_this_browser_sees_it(owner_client, owner, study):
    address = owner_client.post(TEAM, {"email": "ada@example.org", "role": 1}).url
    link = owner_client.get(address).context["link"]
    assert link in owner_client.get(address).text
    assert Client().get(link).status_code == 200
    (elsewhere := Client()).force_login(owner)
    assert "/accounts/invitation/" not in elsewhere.get(address).text


def test_replaced_cancelled_and_expired_links_stop_working(owner_client, study):
    links = [invite(owner_client), invite(owner_client), invite(owner_client, "bo@example.org")]
    assert [Client().get(link).status_code for link in links] == [404, 200, 200]
    owner_client.post(TEAM + "member/", {"email": "bo@example.org", "role": 2, "cancel": ""})
    study.invitations.filter(email="ada@example.org").update(expires_at=timezone.now())
    assert [Client().get(link).status_code for link in links] == [404, 404, 404]


@pytest.mark.parametrize("change", [{"role": 2}, {"role": 3, "remove": ""}])
def test_the_last_owner_stays_and_a_former_one_keeps_no_way_back(
    owner_client, study, member, change
):
    sent = {"email": "owner@example.org"} | change
    way_back = invite(owner_client, "alias@example.org", MemberRole.OWNER)
    assert "needs an owner" in owner_client.post(TEAM + "member/", sent, follow=True).text
    member(study, MemberRole.OWNER)
    assert owner_client.post(TEAM + "member/", sent).url == "/"
    assert roles(study).get("owner@example.org") != MemberRole.OWNER
    assert Client().get(way_back).status_code == 404


def test_an_invitation_ends_when_its_sender_is_no_longer_an_administrator(
    admin_client, admin_user, study
):
    way_back = invite(admin_client, "alias@example.org", MemberRole.OWNER)
    study.memberships.create(user=admin_user, role=MemberRole.VIEWER)
    assert Client().get(way_back).status_code == 200
    User.objects.update(is_superuser=False)
    assert Client().get(way_back).status_code == 404
