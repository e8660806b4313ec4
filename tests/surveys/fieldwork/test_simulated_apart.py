"""A study in which release 0.1.0 analysed real and simulated people together."""

import io
from importlib import import_module

import pytest
from django.apps import apps
from django.core.management import CommandError, call_command
from django.db import connection

from analysis.exports.bundle_reading import import_bundle
from analysis.exports.bundle_writing import export_bundle
from analysis.quality.exclusions import review
from analysis.training.services import train_now
from surveys.core.errors import InputError
from surveys.fieldwork.simulation import add_simulated
from surveys.studies import responses
from tests.surveys.taking.small import SMALL, small_study


@pytest.fixture
def mixed(owner):
    study = small_study(owner, slug="demo", questions=SMALL.questions[1:5])
    add_simulated(study=study, people=6, careless=0)
    study.responses.update(included=True)
    study.responses.filter(pk=study.responses.earliest("pk").pk).update(source="survey")
    return study


def analysed(study):
    return set(responses.included(study).values_list("source", flat=True))


@pytest.mark.parametrize(
    ("username", "kept"), [("ada@example.org", "survey"), ("demo@example.org", "simulated")]
)
def test_the_upgrade_analyses_one_group_and_a_review_cannot_undo_it(mixed, owner, username, kept):
    owner.username = username
    owner.save()
    migration = import_module("surveys.migrations.0005_keep_simulated_apart")
    migration.keep_simulated_apart(apps, connection.schema_editor())
    mixed.refresh_from_db()
    everyone = list(responses.counted(mixed).values_list("pk", flat=True))
    with pytest.raises(InputError, match="cannot be analysed together"):
        review(study=mixed, response_ids=everyone, decision="include", user=owner)
    assert (analysed(mixed), len(everyone)) == ({kept}, 6)


def test_its_bundle_opens_whole_with_the_real_people_analysed(mixed):
    train_now(study=mixed, models="live")
    bundle = io.BytesIO(b"".join(export_bundle(study=mixed).content))
    copy, _ = import_bundle(file=bundle, slug="copy", user=None)
    assert (analysed(copy), copy.responses.count()) == ({"survey"}, 6)


def test_its_export_is_not_imported_as_one_sample(mixed, tmp_path):
    file = str(tmp_path / "responses.csv")
    call_command("export", "demo", "--table", "responses", "--output", file)
    with pytest.raises(CommandError, match="both real and simulated"):
        call_command("import_responses", file, "--study", "copy", "--items", "w1:w2")
