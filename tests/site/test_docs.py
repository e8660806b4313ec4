"""The manual says what is there, and its examples run."""

import re
import shutil
import subprocess
import sys

from django.core.management import get_commands

from persense_site.usage import COMMANDS
from tests.support import ROOT, require

MANUAL = ROOT / "docs"
PAGES = sorted(MANUAL.rglob("*.md"))


def test_help_and_the_manual_name_every_command():
    apps = ("persense_site", "analysis", "surveys")
    ours = {name for name, app in get_commands().items() if app in apps}
    assert {name for group in COMMANDS.values() for name in group} == ours
    assert (
        set(re.findall(r"^\| `(\w+)", (MANUAL / "reference/commands.md").read_text(), re.M)) >= ours
    )


def prose(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.S)


def anchors(page):
    headings = re.findall(r"^#+ (.+)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def sources(*patterns):
    folders = ("analysis", "surveys", "persense_site", "templates", "benchmarks", "deploy")
    return [path for name in folders for kind in patterns for path in (ROOT / name).rglob(kind)]


def test_links_lead_somewhere():
    for page in [*PAGES, *ROOT.glob("*.md")]:
        for link in re.findall(r"\]\((?!https?:|picture:)([^)]+)", prose(page)):
            path, _, anchor = link.partition("#")
            target = page.parent / path if path else page
            assert target.exists(), f"{page} links to {link}"
            assert not anchor or anchor in anchors(target), f"{page} links to {link}"


def test_the_front_page_reaches_each_page():
    front = (MANUAL / "README.md").read_text()
    names = {str(page.relative_to(MANUAL)) for page in PAGES}
    assert {name for name in names if f"({name})" not in front} == {"README.md"}


def test_the_source_names_only_pages_that_exist():
    for source in sources("*.py", "*.html", "*.toml", "*.env"):
        for name in re.findall(r"\bdocs/[\w/-]+\.md", source.read_text()):
            assert (ROOT / name).exists(), f"{source} names {name}"


def test_guides_are_short_and_name_only_what_is_on_the_screen():
    screen = " ".join(source.read_text() for source in sources("*.py", "*.html"))
    for page in MANUAL.glob("guides/*.md"):
        assert len(re.findall(r"\w\S*", page.read_text())) < 600, page
        # Bold text that ends in a full stop opens a paragraph, and is no button.
        for path in re.findall(r"(?<!\S)\*\*(\S[^*]*[^*.])\*\*", prose(page)):
            for name in path.split(" → "):
                assert re.search(rf"[\"'}}]{re.escape(name)}\b", screen), f"{page} names {name}"


def test_the_api_and_notebook_examples_run(install, tmp_path):
    programs = {
        "python": [sys.executable, "-c"],
        "r": [require(shutil.which("Rscript"), "needs R"), "-e"],
    }
    install.run("create_study", "demo")
    install.run("simulate", "demo", "--people", 60)
    install.run("train", "demo", "--models", "live")
    install.run("export", "demo", "--table", "responses", "--output", tmp_path / "responses.csv")
    install.run("create_user", "admin@example.org", "--admin")
    token = install.run("create_token", "admin@example.org").stdout.strip()
    install.serve("--no-worker")
    page = (MANUAL / "reference/api.md").read_text().replace("http://127.0.0.1:8000", install.url)
    examples = re.findall(r"```(python|r)\n(.*?)```", page, re.S)
    for (language, code), expected in zip(
        examples, ["no evidence", r"O +C +E", "trolley"], strict=True
    ):
        done = subprocess.run(
            [*programs[language], code.strip().replace("\n", "; ") if language == "r" else code],
            cwd=tmp_path,
            env=install.environment | {"PERSENSE_TOKEN": token},
            capture_output=True,
            text=True,
        )
        assert re.search(expected, done.stdout), done.stderr
