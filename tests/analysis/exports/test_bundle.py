import hashlib
import io
import re
import shutil
import subprocess
import sys
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from analysis.exports import bundle_reading, bundle_writing
from analysis.exports.bundle_reading import import_bundle
from analysis.exports.bundle_writing import export_bundle
from analysis.exports.registry import TABLES, TableKind
from analysis.exports.report import render_report
from analysis.exports.services import export_table
from analysis.exports.table import Choices
from analysis.quality.exclusions import review
from analysis.training.services import train_now
from surveys.core.errors import InputError
from surveys.core.instruments import load_template
from surveys.core.study_file import write_questionnaire
from surveys.fieldwork.simulation import add_simulated
from surveys.models import MemberRole, Study
from surveys.studies.revisions import mark_changed
from tests.support import Install, require


@pytest.fixture
def packed(awkward):
    train_now(study=awkward, models="live")
    return b"".join(export_bundle(study=awkward).content)


def rewritten(packed, name, change, *, fix_checksums=False):
    source, output = zipfile.ZipFile(io.BytesIO(packed)), io.BytesIO()
    members = {each: source.read(each) for each in source.namelist()}
    before, members[name] = members[name], change(members[name])
    if fix_checksums:
        old, new = (hashlib.sha256(one).hexdigest().encode() for one in (before, members[name]))
        members["SHA256SUMS"] = members["SHA256SUMS"].replace(old, new)
    with zipfile.ZipFile(output, "w") as archive:
        for each, content in members.items():
            archive.writestr(each, content)
    return output


def test_an_empty_install_reproduces_the_results_table(install, new_folder, tmp_path):
    whole = load_template("persense")
    kept = [q for q in whole.questions if q.role != "question" or q.key in ("trolley", "backyard")]
    (tmp_path / "study.toml").write_text(write_questionnaire(whole.replace(questions=kept)))
    install.run("create_study", "original", "--file", tmp_path / "study.toml")
    install.python(
        "from surveys.fieldwork.simulation import add_simulated\n"
        "from analysis.quality.exclusions import review\n"
        "Study.objects.update(seed=7); study = Study.objects.get()\n"
        "add_simulated(study=study, people=90, careless=0.2)\n"
        "review(study=study, response_ids=[3, 4, 5], decision='exclude', note='Odd', user=None)"
    )
    install.run("fuse", "original", "backyard", "1+3,2+4")
    install.run("bundle", "original", "--output", tmp_path / "bundle.zip")
    with Install(new_folder()) as empty:
        empty.run("import_bundle", tmp_path / "bundle.zip", "--study", "copy")
        empty.run("train", "copy")
        results = empty.run("export", "copy", "--table", "results").stdout
    bundled = zipfile.ZipFile(tmp_path / "bundle.zip").read("data/results.csv").decode()
    assert results.splitlines() == bundled.splitlines()
    assert len(results.splitlines()) == 1 + 2 * 9
    assert "1+3,2+4" in results


def test_a_bundle_holds_no_id_link_or_free_text(packed, awkward):
    archive = zipfile.ZipFile(io.BytesIO(packed))
    everything = b"".join(map(archive.read, archive.namelist())).decode()
    tokens = [form for one in awkward.responses.all() for form in (str(one.token), one.token.hex)]
    for private in ("PANEL-77", "secret", "owner@example.org", awkward.test_key, *tokens):
        assert private not in everything


def test_reviewers_notes_stay_out_of_the_bundle_but_their_decisions_go_in(awkward, owner):
    ids = [one.pk for one in awkward.responses.filter(status="complete", source="survey")]
    review(study=awkward, response_ids=ids, decision="exclude", note="My cousin", user=owner)
    train_now(study=awkward, models="live")
    packed = io.BytesIO(b"".join(export_bundle(study=awkward).content))
    archive = zipfile.ZipFile(packed)
    assert not [name for name in archive.namelist() if b"cousin" in archive.read(name)]
    assert b"Excluded by a reviewer." in archive.read("data/quality.csv")
    copy, _ = import_bundle(file=packed)
    assert copy.responses.filter(review="exclude").count() == 2
    private = export_table(study=awkward, name="quality", choices=Choices())
    assert b"My cousin" in b"".join(private.content)


def test_a_new_table_stays_out_of_the_bundle_unless_its_entry_says_so(awkward, monkeypatch):
    entry = (TABLES["scores"].builder, MemberRole.VIEWER, "A new table")
    monkeypatch.setitem(TABLES, "by_default", TableKind(*entry))
    monkeypatch.setitem(TABLES, "on_request", TableKind(*entry, in_bundle=True))
    train_now(study=awkward, models="live")
    names = zipfile.ZipFile(io.BytesIO(b"".join(export_bundle(study=awkward).content))).namelist()
    assert "data/on_request.csv" in names
    assert "data/by_default.csv" not in names


def test_the_python_loader_labels_the_answers(packed, tmp_path):
    zipfile.ZipFile(io.BytesIO(packed)).extractall(tmp_path)
    code = "from load import *; print(*responses['=1+1'], *responses['status_2'], len(analysed))"
    loaded = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True)
    assert loaded.stdout.decode().strip() == "=A1 Quoted nan Bond Half nan 1", loaded.stderr


def test_the_r_loader_labels_the_answers(packed, tmp_path):
    rscript = require(shutil.which("Rscript"), "needs R")
    zipfile.ZipFile(io.BytesIO(packed)).extractall(tmp_path)
    code = (
        'source("load.R"); cat(paste(responses$v_1_1), paste(responses$status_2), nrow(analysed))'
    )
    loaded = subprocess.run([rscript, "-e", code], cwd=tmp_path, capture_output=True)
    assert loaded.stdout.decode() == "=A1 Quoted NA Bond Half NA 1", loaded.stderr


def test_a_bundle_opens_beside_the_study_that_it_came_from(packed, owner_client, awkward):
    form = {"file": SimpleUploadedFile("bundle.zip", packed)}
    assert owner_client.post(reverse("upload_bundle"), form).url == f"/studies/{awkward.slug}-2/"


def test_an_uploaded_bundle_becomes_the_uploaders_study(packed, owner_client, awkward, owner):
    form = {"file": SimpleUploadedFile("bundle.zip", packed), "slug": "copy"}
    assert owner_client.post(reverse("upload_bundle"), form).url == "/studies/copy/"
    copy = Study.objects.get(slug="copy", memberships__user=owner)
    stored = ("status", "answers", "included", "page_seconds", "order_seed")
    originals = awkward.responses.exclude(source="test").order_by("id").values(*stored)
    assert list(copy.responses.order_by("id").values(*stored)) == list(originals)


@pytest.mark.parametrize(
    ("name", "change", "fix_checksums", "message"),
    [
        ("data/responses.csv", lambda old: old + b"1", False, "does not match"),
        ("stored/responses.jsonl", lambda old: old.replace(b"0103", b"0903"), True, "does not fit"),
        ("stored/responses.jsonl", lambda old: old[:40], True, "cannot be read"),
        ("manifest.json", lambda old: old.replace(b'"format": 2', b'"format": 9'), True, "format"),
    ],
)
def test_a_changed_bundle_is_refused_whole(packed, name, change, fix_checksums, message):
    with pytest.raises(InputError, match=message):
        import_bundle(file=rewritten(packed, name, change, fix_checksums=fix_checksums), slug="new")
    assert not Study.objects.filter(slug="new").exists()


def test_other_files_and_oversized_bundles_are_refused(packed, monkeypatch):
    for content in (b"a,b\n1,2\n", packed[:-100]):
        with pytest.raises(InputError, match="not a whole PerSense bundle"):
            import_bundle(file=io.BytesIO(content))
    monkeypatch.setattr(bundle_reading, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(InputError, match="more than the limit"):
        import_bundle(file=io.BytesIO(packed))


def test_no_bundle_pairs_new_data_with_old_results(packed, awkward, owner_client):
    mark_changed(awkward.pk)
    reply = owner_client.post(reverse("export_bundle", args=["awkward"]), follow=True)
    assert "results are behind" in reply.text
    assert awkward.jobs.filter(state="queued", handler="live.train_live").exists()


def test_a_withdrawal_while_packing_stops_the_bundle(packed, awkward, monkeypatch):
    monkeypatch.setattr(bundle_writing, "render_report", lambda one: mark_changed(one.pk) or "")
    with pytest.raises(InputError, match="changed while"):
        export_bundle(study=awkward)


def test_the_report_needs_no_other_file_and_keeps_text_as_text(awkward):
    report = render_report(awkward)
    assert not re.search(r'(src|href)="(?!data:)|url\(|<script', report)
    assert "<b>study</b>" not in report
    assert "&lt;b&gt;study" in report


def test_the_methods_say_what_was_really_run(study):
    add_simulated(study=study, people=40, careless=0)
    assert "has not been trained" in render_report(study)
    train_now(study=study, models="live")
    report = render_report(study)
    assert f"scored on {study.responses.filter(included=True).count()} people" in report
    assert "40 were simulated" in report
    assert "No answer options were merged" in report
    assert "eight classifiers" not in report
