import io
from datetime import timedelta

import pytest
from django.core.exceptions import ValidationError
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.handlers.wsgi import WSGIHandler
from django.utils import timezone

from analysis import sweep
from analysis.jobs import runner
from analysis.models import Job
from analysis.models.imports import Upload, UploadBlock
from analysis.uploads import services
from surveys.models import MemberRole, Study
from surveys.web.uploads import UploadField
from tests.support import shared
from tests.surveys.importing import samples
from tests.surveys.importing.stored import answers, dataset, people, ratings, scores


def work():
    runner.complete(Job.objects.filter(handler__startswith="imports."))


def upload(client, content, url="/import/", name="Wave 1.csv"):
    content = content.encode() if isinstance(content, str) else content
    page = client.post(url, {"file": SimpleUploadedFile(name, content)}).url
    assert "Waiting for a worker" in client.get(page).text
    work()
    return page


def send(client, page, **changes):
    """Send the form as it is shown, with some changes."""
    form = client.get(page).context["form"]
    shown = {field.name: field.value() for field in form if field.value()}
    response = client.post(page, shown | changes)
    work()
    return client.get(page) if response.status_code == 302 else response


def confirm(client, page, **changes):
    """Send the form, and again if the page then shows what the changes will do."""
    response = send(client, page, **changes)
    return send(client, page) if "Nothing has been imported yet" in response.text else response


def keys_file(text="id,trait,key\na,T,+\nb,T,-"):
    return SimpleUploadedFile("keys.csv", text.encode())


def test_a_file_becomes_its_uploaders_study_and_is_then_deleted(owner_client, owner):
    page = upload(owner_client, samples.QUALTRICS)
    preview = owner_client.get(page).text
    assert "an export from Qualtrics" in preview
    assert "ann@example.org" not in preview
    assert not Study.objects.exists()

    assert "Your data is in" in send(owner_client, page).text
    study = Study.objects.get()
    assert (study.slug, study.name, study.memberships.get().user) == ("wave-1", "Wave 1", owner)
    assert scores("E", "wave-1")[:2] == [5, 2]
    assert not UploadBlock.objects.exists()
    assert Upload.objects.get().preview is None

    again = upload(owner_client, samples.QUALTRICS, "/studies/wave-1/exports/import/")
    assert "Nobody new" in confirm(owner_client, again).text
    confirm(owner_client, upload(owner_client, samples.QUALTRICS))
    assert people("wave-1").count() == people("wave-1-2").count() == 3


def test_a_failed_import_keeps_the_choices_and_speaks_of_the_page(owner_client):
    page = upload(owner_client, "a,b,c\n1,4,<b>\n5,99,y\n2,3,y")
    failed = confirm(owner_client, page, use_1="item", keys=keys_file()).text
    assert "Row 3, column b holds 99" in failed
    assert "add the line “a,b=99” to “Values that mean no answer”" in failed
    assert "--missing" not in failed
    assert "<b>" not in failed
    assert not Study.objects.exists()
    confirm(owner_client, page, missing="a,b=99", scale="1 to 5")
    assert scores("T", "wave-1")[::2] == [1.5, 2.5]


def test_unclear_steps_are_asked_for_and_shown_before_anything_is_stored(owner_client):
    page = upload(owner_client, "a,b,c\n2,6,0\n6,5,NA\n0,3,Asia\n,,")
    asked = send(owner_client, page, use_0="item", keys=keys_file(), missing="a:b=0")
    assert "If they were 1 to 7, enter “1:7” under “Set the steps”" in asked.text
    (scale,) = asked.context["form"].scales()
    shown = send(owner_client, page, real_answers="c=NA", **{scale["field"]: "1 to 7"})
    assert all(f"<span>{step}</span>" in shown.text for step in range(1, 8))
    assert shown.context["check"]["blanked"] == [{"value": "0", "cells": 1, "columns": [["a", 1]]}]
    assert not Study.objects.exists()
    assert "Your data is in" in send(owner_client, page).text
    assert (scores("T", "wave-1")[:2], answers("c", "wave-1")) == ([2, 4.5], ["0", "NA", "Asia"])


def test_a_later_file_on_fewer_steps_needs_the_users_word(owner_client):
    first, later = (
        "a,b\n" + "".join(f"{a},{b}\n" for a, b in ratings(60, 2, high=n)) for n in (7, 5)
    )
    confirm(owner_client, upload(owner_client, first), keys=keys_file())
    page = upload(owner_client, later, "/studies/wave-1/exports/import/")
    asked = owner_client.get(page)
    assert "If they were offered 1 to 7, enter “1:7” under “Set the steps”" in asked.text
    (scale,) = asked.context["form"].scales()
    confirm(owner_client, page, **{scale["field"]: "1:7"})
    assert people("wave-1").count() == 120


def test_the_check_page_counts_who_is_dropped_or_partial(owner_client):
    check = owner_client.get(upload(owner_client, samples.QUALTRICS)).context["check"]
    assert [check["people"][name] for name in ("added", "partial", "dropped")] == [3, 1, 2]
    assert check["blanked"] == [{"value": "-99", "cells": 1, "columns": [["Q1_2", 1]]}]
    assert check["scales"][0]["steps"][-1] == "5 = Very accurate"


def test_a_summary_that_no_longer_holds_is_shown_again(owner_client):
    send(owner_client, upload(owner_client, "id,a\nx,4"))
    later = "id,a\nx,4\ny,3"
    pages = [upload(owner_client, later, "/studies/wave-1/exports/import/") for _ in range(2)]
    assert "Your data is in" in send(owner_client, pages[0]).text
    assert send(owner_client, pages[1]).context["check"]["people"]["added"] == 0


def test_a_keys_file_outlasts_an_error_in_the_form_until_it_is_dropped(owner_client):
    page = upload(owner_client, "a,b\n1,4\n5,3")
    failed = send(owner_client, page, keys=keys_file(), missing="nowhere=0")
    assert "Your keys file is in use" in failed.text
    assert [scale["key"] for scale in send(owner_client, page).context["check"]["scales"]] == ["T"]
    assert not send(owner_client, page, drop_keys="on").context["check"]["scales"]


def test_a_file_is_parsed_once(owner_client, monkeypatch):
    page = upload(owner_client, "a,b\n1,4\n5,3")
    monkeypatch.setattr(services, "read_source", None)
    confirm(owner_client, page, keys=keys_file(), scale="1 to 5")
    assert scores("T", "wave-1") == [1.5, 4]


def test_the_import_reads_a_semicolon_files_commas_as_its_preview_did(owner_client):
    page = upload(owner_client, "a;size\n1;1,2\n5;2,4\n3;1,7")
    confirm(owner_client, page, use_0="item", use_1="question")
    assert answers("size", "wave-1") == ["1.2", "2.4", "1.7"]


def test_an_analysts_import_does_not_publish_the_owners_draft(client, study, member):
    study.versions.update(published_at=None)
    client.force_login(member(study, MemberRole.ANALYST))
    page = upload(client, "neo_E1\n4", "/studies/s/exports/import/")
    assert "Ask an owner to publish it" in confirm(client, page).text
    assert (study.versions.get().published_at, people("s").count()) == (None, 0)


def test_notes_speak_of_the_page_before_and_after_the_import(owner_client):
    page = upload(owner_client, "a,b\n1,très\n2,bien".encode("cp1252"))
    for shown in (owner_client.get(page), confirm(owner_client, page, use_0="item")):
        assert "upload it again with its “Encoding” filled in" in shown.text
        assert "--encoding" not in shown.text


def test_the_order_of_doubtful_dates_is_asked_for(owner_client):
    page = upload(owner_client, "Timestamp,a\n01/02/2024 10:00,4")
    assert "whether the day comes first" in confirm(owner_client, page).text
    confirm(owner_client, page, date_order="mdy")
    assert people("wave-1").get().finished_at.month == 1


def test_an_unreadable_file_is_explained_and_not_kept(owner_client):
    assert "is a PDF" in owner_client.get(upload(owner_client, "%PDF-1.7")).text
    assert not UploadBlock.objects.exists()


def test_an_upload_goes_when_discarded_or_after_a_day(owner_client):
    first, second = (upload(owner_client, "a\n4") for _ in range(2))
    owner_client.post(first, {"name": "Cancelled"})
    owner_client.post(f"{first}discard/")
    work()
    assert (UploadBlock.objects.count(), Study.objects.count()) == (1, 0)
    Upload.objects.update(created_at=timezone.now() - timedelta(hours=25))
    assert owner_client.get(second).status_code == 404
    sweep.sweep()
    assert not UploadBlock.objects.exists()


def test_only_analysts_add_to_a_study_and_only_their_own_uploads(client, study, member):
    analyst, url = member(study, MemberRole.ANALYST), "/studies/s/exports/import/"
    client.force_login(analyst)
    page = upload(client, "neo_E1\n4", url)
    client.force_login(member(study, MemberRole.VIEWER))
    assert (client.get(url).status_code, client.get(page).status_code) == (403, 404)
    assert client.post(f"{page}discard/").status_code == 404
    client.force_login(analyst)
    study.memberships.filter(user=analyst).update(role=MemberRole.VIEWER)
    assert client.post(page).status_code == 403


def test_an_oversized_request_is_refused_before_its_body_is_read(rf, db):
    body = io.BytesIO(b"x" * 100)
    environ = rf.post("/import/").environ | {"CONTENT_LENGTH": str(10**9), "wsgi.input": body}
    response = WSGIHandler().get_response(WSGIHandler.request_class(environ))
    assert (response.status_code, body.tell()) == (413, 0)


def test_the_upload_field_holds_its_own_limit():
    with pytest.raises(ValidationError, match="larger than the limit"):
        UploadField(limit=3).clean(SimpleUploadedFile("a.csv", b"1234"))


@pytest.mark.parametrize(
    ("path", "count", "items"),
    [
        ("bfi/bfi.csv", 2800, 25),
        ("young-people/responses.csv", 1010, 135),
        ("grit/data.csv", 4270, 50),
    ],
)
def test_published_files_go_from_upload_to_dashboard(owner_client, path, count, items):
    confirm(owner_client, upload(owner_client, shared(path).read_bytes()))
    questionnaire = dataset("wave-1").questionnaire
    assert len([each for each in questionnaire.questions if each.role == "item"]) == items
    assert any(each.role == "question" for each in questionnaire.questions)
    assert all(len(each.options) > 1 or each.is_number for each in questionnaire.questions)
    assert people("wave-1").count() == count
    assert f"{count:,}" in owner_client.get("/studies/wave-1/").text


def test_the_check_page_says_when_nobody_would_get_a_score(owner_client):
    page = upload(owner_client, "a,b\n" + "1,2\n2,3\n3,4\n4,5\n5,1\n" * 20)
    assert "No scale is defined" in owner_client.get(page).text
    send(owner_client, page, keys=keys_file(), scale="1 to 5")
    assert "No scale is defined" not in owner_client.get(page).text
