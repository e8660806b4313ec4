"""What each release stored opens, whole, after all migrations."""

import gzip
import io
import json
import sqlite3
from contextlib import closing

import pandas as pd
import pytest

from analysis.exports.bundle_reading import import_bundle
from analysis.prediction.question import Explained
from tests.releases.record import FOLDER, count_rows, probe
from tests.support import PASSWORD
from tests.taking import Participant

WAITING_UPLOAD = """
INSERT INTO analysis_upload (id, user_id, name, size, reading, choices, created_at)
SELECT hex(zeroblob(16)), id, 'a.csv', 3, '{}', '{}', datetime() FROM auth_user;
INSERT INTO analysis_uploadcontent (upload_id, content) SELECT id, x'612c62' FROM analysis_upload;
"""
READ_UPLOAD = """
from analysis.models.imports import Upload
print(Upload.objects.get().content())
"""
READ_TABLE = """
from analysis.text.corpora import TextModel, load_training_set
print(len(load_training_set(TextModel.objects.get(name="diaries")).corpus.texts))
"""
each_release = pytest.mark.parametrize(
    "release", sorted(FOLDER.glob("[0-9]*")), ids=lambda folder: folder.name
)


def expected_of(release):
    return json.loads(gzip.decompress((release / "expected.json.gz").read_bytes()))


@each_release
def test_its_database_opens_whole(release, install):
    expected, path = expected_of(release), install.folder / "persense.sqlite3"
    for leftover in install.folder.glob("persense.sqlite3-*"):
        leftover.unlink()
    path.write_bytes(gzip.decompress((release / "persense.sqlite3.gz").read_bytes()))
    if release.name == "0.1.0":  # which kept an upload in one row
        with closing(sqlite3.connect(path)) as database:
            database.executescript(WAITING_UPLOAD)
        assert install.python(READ_UPLOAD) == "(b'a,b', False)"
        diaries = pd.read_csv(release / "diaries.csv")
        assert install.python(READ_TABLE) == str(len(diaries))
        del expected["rows"]["analysis_upload"], expected["rows"]["analysis_uploadcontent"]
    assert install.python(f"print(User.objects.get().check_password({PASSWORD!r}))") == "True"
    del expected["rows"]["analysis_summary"]  # a cache, which an upgrade may empty
    with closing(sqlite3.connect(path)) as database:
        assert count_rows(database).items() >= expected["rows"].items()

    commands, recorded = zip(*expected["outputs"], strict=True)
    printed = probe(install, commands, release)
    for arguments, *texts in zip(commands, recorded, printed, strict=True):
        then, now = (pd.read_csv(io.StringIO(text)) for text in texts)
        assert len(then), arguments
        # A later release may add columns.
        pd.testing.assert_frame_equal(now[then.columns], then, rtol=1e-4, obj=" ".join(arguments))

    install.serve("--no-worker")
    with closing(Participant()) as person:
        assert person.open(install.url + expected["part_way"]).url.endswith("/2/")
        person.finish()


def test_restoring_a_backup_of_0_1_0_upgrades_its_stored_results(install, tmp_path):
    backup = tmp_path / "backup.sqlite3"
    backup.write_bytes(gzip.decompress((FOLDER / "0.1.0/persense.sqlite3.gz").read_bytes()))
    install.run("restore", backup)

    def column(path, query):
        with closing(sqlite3.connect(path)) as database:
            return [value for (value,) in database.execute(query)]

    restored, query = (
        install.folder / "persense.sqlite3",
        "SELECT data FROM analysis_storedexplanation",
    )
    (then,), (now,) = column(backup, query), column(restored, query)
    importances = Explained.model_validate_json(now).explanation.importances
    assert importances
    assert [vars(each) for each in importances] == json.loads(then)["explanation"]["carriers"]
    trained = "SELECT revision FROM surveys_study WHERE id IN (SELECT study_id FROM analysis_run)"
    assert min(column(restored, trained)) > min(column(backup, trained))
    summaries = "SELECT name FROM analysis_summary"
    assert column(backup, summaries)
    assert not column(restored, summaries)


@each_release
def test_its_bundle_opens_whole(release, db):
    with (release / "bundle.zip").open("rb") as file:
        study, _ = import_bundle(file=file)
    assert study.responses.count() == 38
    assert study.responses.filter(included=True).count() == 36
    assert (study.versions.count(), study.fusions.count()) == (2, 1)
