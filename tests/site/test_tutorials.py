"""The commands of the tutorials and the README run, and print what the pages quote."""

import io
import re
import shlex

import pytest
from django.core.management import call_command, get_commands

from tests.support import ROOT

# These keep running or download models, and have tests of their own.
NOT_RUN = {"serve", "fetch_models"}


def commands_of(page):
    for block in re.findall(r"```sh\n(.*?)```", page, re.S):
        for line in block.replace("\\\n", " ").splitlines():
            if line.startswith("persense "):
                yield shlex.split(line.partition(" > ")[0], comments=True)[1:]


@pytest.mark.parametrize("name", ["docs/first-study.md", "docs/from-qualtrics.md"])
def test_a_page_can_be_followed(name, db, tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    page, printed = (ROOT / name).read_text(), io.StringIO()
    for command in commands_of(page):
        assert command[0] in get_commands()
        if command[0] not in NOT_RUN:
            call_command(*command, stdout=printed, stderr=printed)
    for quoted in re.findall(r"^> (.+)", page, re.M):
        assert quoted in printed.getvalue()
    assert "simulated" in (tmp_path / "report.html").read_text()
