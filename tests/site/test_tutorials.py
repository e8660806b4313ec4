"""The commands of the tutorials and the README run, and print what the pages quote."""

import io
import re
import shlex

import pandas as pd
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


@pytest.fixture
def follow(db, tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)

    def run(name):
        page, printed = (ROOT / name).read_text(), io.StringIO()
        for command in commands_of(page):
            assert command[0] in get_commands()
            if command[0] not in NOT_RUN:
                call_command(*command, stdout=printed, stderr=printed)
        for quoted in re.findall(r"^> (.+)", page, re.M):
            assert quoted in printed.getvalue()
        return page, (tmp_path / "report.html").read_text()

    return run


def test_the_first_study_gives_the_verdicts_that_it_describes(follow):
    page, _ = follow("docs/tutorials/first-study.md")
    results = pd.read_csv("results.csv").set_index("question")
    for key, verdict in {"holiday": "predictable", "pet": "no evidence"}.items():
        assert results.verdict[key] == verdict
        assert f"{results.accuracy[key]:.0%}" in page
        assert f"{results.baseline_accuracy[key]:.0%}" in page


@pytest.mark.parametrize("name", ["README.md", "docs/tutorials/from-qualtrics.md"])
def test_the_example_data_end_in_a_report(follow, name):
    _, report = follow(name)
    assert "Reversed: ipip_3, ipip_7, ipip_11, ipip_15, ipip_19." in report
