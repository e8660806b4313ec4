from io import StringIO

import pytest
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from surveys.editor.queries import draft_state
from surveys.models import Identity, MemberRole, Response, Study
from surveys.studies import audit
from surveys.studies.services import change_settings
from tests.surveys.core.questionnaires import PETS, pets

SETTINGS = "/studies/s/settings/"


def run(*arguments):
    printed = StringIO()
    call_command(*map(str, arguments), stdout=printed, stderr=StringIO())
    return printed.getvalue()


def test_a_first_study_is_made_from_a_template(owner_client, owner):
    assert "Start your first study" in owner_client.get("/").text
    sent = {"name": "Spring café study", "template": "persense-markers"}
    page = owner_client.post("/new-study/", sent)
    assert page.url == "/studies/spring-cafe-study/questionnaire/"
    study = Study.objects.get(memberships__user=owner, memberships__role=MemberRole.OWNER)
    assert (study.name, study.state) == ("Spring café study", "draft")
    assert study.versions.get().questionnaire.inventory == "ipip-markers-50"
    assert "is taken" in owner_client.post("/new-study/", sent).text


def test_a_study_is_made_from_an_uploaded_file(owner_client):
    def upload(content):
        sent = {"name": "P", "template": "persense", "file": SimpleUploadedFile("p.toml", content)}
        return owner_client.post("/new-study/", sent)

    assert "not valid TOML" in upload(b"title = ").text
    upload(PETS.encode())
    assert draft_state(Study.objects.get()).questionnaire == pets()
    # Its name is now taken. Correcting only that must not start from the template.
    assert upload(PETS.encode()).context["form"].fields["file"].required


def test_cards_count_people_but_not_test_runs(owner_client, respond):
    for status, source in [("complete", "survey"), ("complete", "test"), ("partial", "survey")] * 2:
        respond(status, source=source)
    (card,) = owner_client.get("/").context["studies"]
    assert (card.finished, card.partial) == (2, 2)


def test_a_study_round_trips_through_the_commands(db, tmp_path):
    run("create_study", "first", "--template", "persense-markers")
    (tmp_path / "q.toml").write_text(run("show_study", "first"), encoding="utf-8")
    link = run(
        "create_study",
        "copy",
        "--file",
        tmp_path / "q.toml",
        "--owner",
        "Ada@example.org",
        "--open",
    )
    first, copy = Study.objects.order_by("id")
    assert copy.versions.get().definition == first.versions.get().definition
    assert (copy.state, copy.memberships.get().user.username) == ("open", "ada@example.org")
    assert "/accounts/set-password/" in link
    with pytest.raises(CommandError, match="no version 2"):
        run("show_study", "first", "--number", 2)


def test_the_printed_file_is_utf_8_in_any_locale(install):
    install.environment["PYTHONIOENCODING"] = "cp1252"
    install.run("create_study", "s")
    assert "“Orange”" in install.run("show_study", "s").stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["a b", "--owner", "ada@example.org"], "cannot be part of a link"),
        (["a", "--owner", "ada"], "not an e-mail address"),
        (["a", "--file", "missing.toml"], "No such file"),
        (["a", "--file", "q.toml", "--template", "persense"], "not allowed with"),
    ],
)
def test_a_refused_command_changes_nothing(db, arguments, message):
    with pytest.raises(CommandError, match=message):
        run("create_study", *arguments)
    assert not Study.objects.exists()
    assert not User.objects.exists()


def test_settings_save_only_what_was_changed_on_the_page(owner_client, study):
    shown = {"name": "Pets", "initial-name": "Pets", "initial-shows_results": "True"}
    change_settings(study=study, user=None, name="Renamed meanwhile")
    owner_client.post(SETTINGS, shown | {"target_completes": 50, "closes_at": "2999-01-02T09:30"})
    study.refresh_from_db()
    assert (study.name, study.target_completes) == ("Renamed meanwhile", 50)
    assert (study.shows_results, study.closes_at.isoformat()) == (
        False,
        "2999-01-02T09:30:00+00:00",
    )
    page = owner_client.post(SETTINGS, shown | {"opens_at": "3000-01-01T00:00"})
    assert "must come after" in page.text


def test_simulated_people_come_and_go_but_never_join_real_ones(owner_client, study, respond):
    owner_client.post(SETTINGS + "simulated/", {"people": 7})
    assert study.responses.count() == 7
    owner_client.post(SETTINGS + "simulated/", {"remove": ""})
    respond()
    page = owner_client.post(SETTINGS + "simulated/", {"people": 7}, follow=True)
    assert "has real respondents" in page.text
    assert study.responses.count() == 1


def test_deleting_needs_the_name_typed_and_leaves_nothing(owner_client, study, respond):
    study.identities.create(response=respond(), external_id="p1")
    assert (
        "Nothing was deleted" in owner_client.post(SETTINGS + "delete/", {"confirmation": "x"}).text
    )
    assert owner_client.post(SETTINGS + "delete/", {"confirmation": "s"}).url == "/"
    assert not any(model.objects.exists() for model in (Study, Response, Identity))


def test_the_audit_log_pages_filters_and_escapes(owner_client, study, owner):
    for number in range(51):
        audit.record(study=study, user=owner, action="export", detail=f"<b>{number}")
    page = owner_client.get(SETTINGS + "audit/", {"action": "export", "page": 2})
    assert [event.detail for event in page.context["events"]] == ["<b>0"]
    assert "&lt;b&gt;0" in page.text
