import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from surveys.accounts.services import ensure_user
from tests.support import PASSWORD


@pytest.fixture
def admin(client, db):
    client.force_login(ensure_user(email="admin@example.org", admin=True))
    return client


def test_the_admin_has_no_sign_in_form_of_its_own(client, db):
    user = ensure_user(email="admin@example.org", admin=True)
    user.set_password(PASSWORD)
    user.save()
    page = client.post("/admin/login/", {"username": user.username, "password": PASSWORD})
    assert page.url == "/accounts/login/?next=/admin/"
    assert client.get("/admin/", follow=True).request["PATH_INFO"] == "/accounts/login/"


def test_a_studys_owner_is_not_an_administrator(owner_client, respond):
    page = owner_client.get(f"/admin/surveys/response/{respond().pk}/change/", follow=True)
    assert page.status_code == 403


def test_answers_are_decoded_and_the_private_link_is_not_shown(admin, respond):
    response = respond(answers=bytes([3, 2, 0, 1]))
    page = admin.get(f"/admin/surveys/response/{response.pk}/change/").text
    assert "<td>Which pet?</td><td>Dog</td>" in page
    assert "<td>Do you walk it?</td><td>–</td>" in page
    assert str(response.token) not in page


@pytest.mark.parametrize("model", ["study", "version", "response", "auditevent"])
def test_nothing_can_be_added_changed_or_deleted(admin, study, respond, model):
    rows = {"study": study, "version": study.versions.get(), "auditevent": study.events.get()}
    base, pk = f"/admin/surveys/{model}/", (rows.get(model) or respond()).pk
    assert [admin.get(base + page).status_code for page in ("", f"{pk}/change/")] == [200, 200]
    for page in ("add/", f"{pk}/change/", f"{pk}/delete/"):
        assert admin.post(base + page, {"post": "yes"}).status_code == 403
    assert "delete_selected" not in admin.get(base).text


def test_the_list_of_responses_needs_no_more_queries_as_it_grows(admin, respond):
    def queries_after_adding(people):
        for _ in range(people):
            respond()
        with CaptureQueriesContext(connection) as queries:
            admin.get("/admin/surveys/response/")
        return len(queries)

    assert queries_after_adding(1) == queries_after_adding(60)


def test_an_administrator_can_make_a_reset_link_and_switch_an_account_off(admin, owner):
    sent = {"action": "make_password_links", "_selected_action": owner.pk}
    assert "/accounts/set-password/" in admin.post("/admin/auth/user/", sent, follow=True).text
    admin.post(f"/admin/auth/user/{owner.pk}/change/", {"is_superuser": "on"})
    owner.refresh_from_db()
    assert (owner.is_active, owner.is_superuser) == (False, False)
