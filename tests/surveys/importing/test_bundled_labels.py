"""Words from a file's cells reach a bundle only if many gave them, or someone has read them."""

import pytest
from django.core.management import CommandError, call_command

COMMON = [["a", "job", "likes"], *[[1 + n % 5, "Nurse", "Never"] for n in range(10)]]
OPTIONS = "--items", "a", "--questions", "job,likes"
BUNDLE = "/studies/data/exports/bundle/"


def test_the_command_lists_rare_labels_and_writes_nothing_until_they_are_confirmed(bring, tmp_path):
    bring([*COMMON, [2, "Mayor of Ely", "Often"]], *OPTIONS)
    bundle = "bundle", "data", "--output", tmp_path / "study.zip"
    with pytest.raises(CommandError, match=r"\n  job: Mayor of Ely\nIf any .*--publish-labels"):
        call_command(*bundle)
    assert not (tmp_path / "study.zip").exists()
    call_command(*bundle, "--publish-labels")
    assert (tmp_path / "study.zip").exists()


def test_a_confirmation_holds_only_for_the_labels_that_were_shown(bring, admin_client):
    bring([*COMMON, [2, "<b>Mayor", "Often"]], *OPTIONS)
    shown = admin_client.post(BUNDLE)
    assert "<li>&lt;b&gt;Mayor</li>" in shown.text
    bring("a,job\n3,Bishop")
    again = admin_client.post(BUNDLE, {"labels_seen": shown.context["unread"].digest})
    assert "<li>Bishop</li>" in again.text
    call_command("train", "data", "--models", "live")
    packed = admin_client.post(BUNDLE, {"labels_seen": again.context["unread"].digest})
    assert packed["Content-Type"] == "application/zip"
