import re
from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection

from analysis.models.text import TextBatch, TextBlock, TextModel
from analysis.text import training
from analysis.text.queries import NO_BETTER
from surveys.accounts.services import ensure_user
from surveys.models import MemberRole
from tests.analysis.text import planted

MARKUP = "<script>alert(1)</script> "


def upload(client, name="<b>Diaries", **more):
    file = SimpleUploadedFile("corpus.csv", planted.table(signal=3).to_csv(index=False).encode())
    form = {"name": name, "file": file, "text": "text", "labels": "E,N", "folds": 5}
    return client.post("/text/new/file/", form | more, follow=True)


@pytest.fixture
def url(owner_client, run_jobs):
    assert "Waiting for a worker" in upload(owner_client).text
    run_jobs("text_")
    return f"/text/{TextModel.objects.get().pk}"


def test_a_pasted_text_is_explained_and_stays_text(owner_client, url):
    page = owner_client.post(f"{url}/estimate/", {"text": MARKUP + planted.OUTGOING}).text
    assert '<mark class="up">party</mark>' in page
    assert "Never use them for a decision about a person" in page
    assert "<script>alert" not in page
    assert "<b>" not in page
    refused = owner_client.post(f"{url}/estimate/", {"text": planted.GERMAN}).text
    assert "it looks like de" in refused
    assert "Estimated scores" not in refused


def test_many_texts_become_a_download_and_are_not_kept(owner_client, url, run_jobs):
    file = SimpleUploadedFile("new.csv", f"text\n{planted.OUTGOING}\nToo brief\n".encode())
    batch = owner_client.post(f"{url}/estimate/", {"file": file, "column": "text"}).url
    run_jobs("text_")
    page = owner_client.get(batch)
    assert "1 of 2 texts were estimated." in page.text
    labels = [line["label"] for line in page.context["columns"]]
    assert [[line["label"] for line in row] for row in page.context["rows"]] == [labels] * 2
    assert owner_client.get(f"{batch}?csv").text.splitlines()[3].startswith("2,E,,,,Too short")
    assert not TextBlock.objects.filter(file__model=None).exists()


def test_a_files_estimates_are_found_again_by_their_sender_alone(owner_client, url, run_jobs):
    file = SimpleUploadedFile("new.csv", f"text\nAt the café. {planted.OUTGOING}".encode("cp1252"))
    page = owner_client.post(f"{url}/estimate/", {"file": file, "column": "text"}, follow=True)
    assert "which gives “café" in page.text
    link = f'href="{page.redirect_chain[0][0]}">new.csv<'
    assert link in owner_client.get(f"{url}/estimate/").text
    TextBatch.objects.update(user=ensure_user(email="other@example.org"))
    assert link not in owner_client.get(f"{url}/estimate/").text


def test_pages_name_the_class_and_mark_each_unsupported_estimate(owner_client, url, run_jobs):
    model = TextModel.objects.get()
    model.report["labels"][0]["gain_low"], model.report["labels"][1]["gain_low"] = 0.1, 0
    model.save()
    file = SimpleUploadedFile("new.csv", f"text\n{planted.OUTGOING}".encode())
    batch = owner_client.post(f"{url}/estimate/", {"file": file, "column": "text"}).url
    run_jobs("text_")
    pasted = owner_client.post(f"{url}/estimate/", {"text": planted.OUTGOING})
    for page in (pasted.text, owner_client.get(batch).text):
        assert page.count("Unsupported</span>") == 1
        assert re.search('chance of “y”( |</span>)<span class="badge warning">Unsupported', page)


def test_estimates_stored_by_0_1_0_gain_their_class_and_warning(url, owner):
    model = TextModel.objects.get()
    model.report["labels"][0]["gain_low"], model.report["labels"][1]["gain_low"] = 0.1, 0
    model.save()
    rows = [[1, "E", 3, 2, 4, ""], [1, "N", 0.5, 0.4, 0.6, ""], [2, "N", None, None, None, "Short"]]
    batch = TextBatch.objects.create(model=model, user=owner, result=rows)
    migration = import_module("analysis.migrations.0006_notes_on_files_and_estimates")
    migration.annotate_estimates(apps, SimpleNamespace(connection=connection))
    batch.refresh_from_db()
    assert [row[6:] for row in batch.result] == [["", ""], ["y", NO_BETTER], ["y", ""]]


def test_estimates_keep_their_rows_and_ids_past_a_blank_row(owner_client, url, run_jobs):
    file = SimpleUploadedFile("new.csv", f'who,text\n007,Hi\n\n9,"{planted.OUTGOING}"\n'.encode())
    form = {"file": file, "column": "text", "id_column": "who"}
    batch = owner_client.post(f"{url}/estimate/", form).url
    run_jobs("text_")
    lines = [line.split(",") for line in owner_client.get(f"{batch}?csv").text.splitlines()]
    assert lines[0][-1] == "id"
    assert {(line[0], line[-1], bool(line[2])) for line in lines[1:]} == {
        *(("1", "007", False), ("2", "", False), ("3", "9", True))
    }


def test_a_method_that_needs_refitting_answers_through_a_job(owner_client, run_jobs):
    upload(owner_client, method="categories_pca_logistic")
    run_jobs("text_")
    address = f"/text/{TextModel.objects.get().pk}/estimate/"
    batch = owner_client.post(address, {"text": planted.OUTGOING}).url
    assert "Estimating" in owner_client.get(batch).text
    run_jobs("text_")
    assert "Estimated scores" in owner_client.get(batch).text


def test_methods_are_compared_beside_the_baseline(owner_client, url, run_jobs):
    owner_client.post(f"{url}/accuracy/", {"families": ["linear", "descriptors"]})
    run_jobs("text_")
    page = owner_client.get(f"{url}/accuracy/").text
    for expected in ("Baseline: majority", "Tf-idf", "Descriptors found", "persense fetch_models"):
        assert expected in page
    assert "Who writes “shy”" in owner_client.get(f"{url}/adjectives/?label=N&word=Shy").text
    assert "not an adjective" in owner_client.get(f"{url}/adjectives/?label=x&word=bus").text


def test_bad_uploads_say_why_and_store_nothing(owner_client, url):
    assert "already a model called" in upload(owner_client).text
    assert "no column" in upload(owner_client, name="b", labels="Q").text
    dictionary = SimpleUploadedFile("own.dic", b"cat 1")
    assert "two lines" in upload(owner_client, name="b", dictionary=dictionary).text
    assert TextModel.objects.count() == 1


def test_models_belong_to_their_owner_or_study(client, url, study, member):
    shared = training.create_model(name="Of the study", source=study, user=None)
    client.force_login(ensure_user(email="stranger@example.org"))
    assert "No text models yet" in client.get("/text/").text
    for address in (url, f"/text/{shared.pk}"):
        assert client.get(f"{address}/estimate/").status_code == 404
        assert client.post(f"{address}/delete/").status_code == 404
    client.force_login(member(study))
    assert "Of the study" in client.get("/text/").text
    assert client.post(f"/text/{shared.pk}/delete/").status_code == 403
    client.post("/text/new/study/", {"name": "Mine", "study": study.pk})
    assert TextModel.objects.count() == 2
    client.force_login(member(study, MemberRole.ANALYST))
    client.post(f"/text/{shared.pk}/delete/")
    assert not study.text_models.exists()


def test_descriptors_need_no_model(owner_client):
    page = owner_client.post("/text/descriptors/", {"text": f"{MARKUP}. I am not shy."}).text
    assert '<mark class="up">shy</mark>' in page
    assert "Medium-high" in page
    assert "<script>alert" not in page


def test_a_text_without_a_known_adjective_gets_no_density(owner_client, url):
    plain = (
        "We went to the party on the bus and then we walked to the shop with the dog, "
        "and after that we sat in the kitchen and ate bread before we went to bed."
    )
    page = owner_client.post(f"{url}/estimate/", {"text": plain}).text
    assert "Estimated scores" in page
    assert "known adjectives" not in page
    shy = owner_client.post(f"{url}/estimate/", {"text": f"{plain} I am shy."}).text
    assert "known adjectives" in shy
