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
from analysis.models.imports import Upload, UploadContent
from surveys.models import MemberRole, Study
from surveys.web.uploads import UploadField
from tests.support import shared
from tests.surveys.importing import samples
from tests.surveys.importing.stored import dataset, people, scores


def work():
    runner.complete(Job.objects.filter(handler__startswith="imports."))


def upload(client, content, url="/import/", name="Wave 1.csv"):
    content = content.encode() if isinstance(content, str) else content
    page = client.post(url, {"file": SimpleUploadedFile(name, content)}).url
    assert "Waiting for a worker" in client.get(page).text
    work()
    return page


def confirm(client, page, **changes):
    """Send the form as it is shown, with some changes."""
    form = client.get(page).context["form"]
    shown = {field.name: field.value() for field in form if field.value()}
    response = client.post(page, shown | changes)
    work()
    return client.get(page) if response.status_code == 302 else response


def test_a_file_becomes_its_uploaders_study_and_is_then_deleted(owner_client, owner):
    page = upload(owner_client, samples.QUALTRICS)
    preview = owner_client.get(page).text
    assert "an export from Qualtrics" in preview
    assert "ann@example.org" not in preview
    assert not Study.objects.exists()

    assert "Your data is in" in confirm(owner_client, page).text
    study = Study.objects.get()
    assert (study.slug, study.name, study.memberships.get().user) == ("wave-1", "Wave 1", owner)
    assert scores("E", "wave-1")[:2] == [5, 2]
    assert not UploadContent.objects.exists()
    assert Upload.objects.get().preview is None

    again = upload(owner_client, samples.QUALTRICS, "/studies/wave-1/exports/import/")
    assert "Nobody new" in confirm(owner_client, again).text
    confirm(owner_client, upload(owner_client, samples.QUALTRICS))
    assert people("wave-1").count() == people("wave-1-2").count() == 3


def test_a_failed_import_keeps_the_choices_and_speaks_of_the_page(owner_client):
    page = upload(owner_client, "a,b,c\n1,4,<b>\n5,99,y\n2,3,y")
    keys = SimpleUploadedFile("keys.csv", b"id,trait,key\na,T,+\nb,T,-")
    failed = confirm(owner_client, page, use_1="item", scoring="keys", keys=keys).text
    assert "Row 3, column b holds 99" in failed
    assert "enter it under “Values that mean no answer”" in failed
    assert "--missing" not in failed
    assert "<b>" not in failed
    assert not Study.objects.exists()
    confirm(owner_client, page, missing="99")
    assert scores("T", "wave-1")[::2] == [1.5, 2.5]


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
    assert not UploadContent.objects.exists()


def test_an_upload_goes_when_discarded_or_after_a_day(owner_client):
    first, second = (upload(owner_client, "a\n4") for _ in range(2))
    owner_client.post(first, {"name": "Cancelled"})
    owner_client.post(f"{first}discard/")
    work()
    assert (UploadContent.objects.count(), Study.objects.count()) == (1, 0)
    Upload.objects.update(created_at=timezone.now() - timedelta(hours=25))
    assert owner_client.get(second).status_code == 404
    sweep.sweep()
    assert not UploadContent.objects.exists()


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
    assert all(len(each.options) > 1 for each in questionnaire.questions)
    assert people("wave-1").count() == count
    assert f"{count:,}" in owner_client.get("/studies/wave-1/").text
