"""What becomes of an imported person's ID, and of the columns kept beside it."""

import io

import pytest
from django.core.management import call_command

from analysis.quality.payment import payments
from surveys.models import Study
from tests.surveys.importing import samples
from tests.surveys.importing.stored import rows_of


@pytest.mark.parametrize("layout", [(), ("--long",)])
def test_kept_columns_are_in_identified_exports_alone(bring, tmp_path, layout):
    chosen = "--items", "a", "--id", "id", "--keep", "mail,status"
    bring("id,mail,status,a\n1,ann@example.org,staff,1\n2,,guest,2\n,,,3", *chosen)
    path = tmp_path / "out.csv"

    def exported(*options):
        command = "export", "data", "--table", "responses", "--output", path
        call_command(*command, *layout, *options, stderr=io.StringIO())
        return rows_of(path)

    kept = [(row["mail"], row["status_2"], row["status"]) for row in exported("--identified")]
    assert kept == [
        ("ann@example.org", "staff", "complete"),
        ("", "guest", "complete"),
        ("", "", "complete"),
    ]
    assert not {"mail", "status_2"} & exported()[0].keys()


def test_only_a_panels_own_ids_are_listed_for_payment(bring):
    bring(samples.QUALTRICS, "--items", "Q1_1")
    prolific_id = "5f" * 12
    bring(f"pid,Q1_1\n{prolific_id},\n17,", "--id", "pid")
    study = Study.objects.get()
    assert study.identities.count() == 5
    assert [row.participant_id for row in payments(study)] == [prolific_id]


def test_an_edited_file_does_not_bring_back_someone_who_was_erased(bring):
    bring("id,a\nann,1\nbo,2\ncy,3", "--items", "a", "--id", "id")
    call_command("erase", "data", "--id", "bo", stderr=io.StringIO())
    said = bring("id,a\ndi,1\nbo,2\nann,1", "--id", "id")
    stored = Study.objects.get().identities.values_list("external_id", flat=True)
    assert sorted(stored) == ["ann", "cy", "di"]
    assert "withdrew or were erased: 1" in said
