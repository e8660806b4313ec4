"""The two set-ups of docs/guides/deployment.md, with the files in deploy/."""

import csv
import json
import re
import shutil
from contextlib import ExitStack
from urllib.error import HTTPError
from urllib.request import urlopen

import psycopg
import pytest

from surveys.core.instruments import load_template
from surveys.core.study_file import write_questionnaire
from tests.journeys.taking import take_survey
from tests.support import (
    ROOT,
    Install,
    Postgres,
    Redis,
    Service,
    certificate_for_localhost,
    free_port,
    require,
    wait_for,
)


def health(site):
    try:
        reply = urlopen(f"{site.url}/health/")
    except HTTPError as error:
        reply = error
    with reply:
        return reply.status, json.load(reply)


class Nginx(Service):
    """deploy/nginx.conf, with only its ports, name and certificate changed."""

    def __init__(self, folder, port, upstream_port):
        program = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
        require(program, "needs nginx")
        certificate_for_localhost(folder)
        site = (
            (ROOT / "deploy" / "nginx.conf")
            .read_text()
            .replace("/etc/letsencrypt/live/survey.example.org", str(folder))
            .replace("survey.example.org", "localhost")
            .replace("listen 443", f"listen 127.0.0.1:{port}")
            .replace("listen 80", f"listen 127.0.0.1:{free_port()}")
            .replace("127.0.0.1:8000", f"127.0.0.1:{upstream_port}")
        )
        kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
        scratch = "".join(f"{kind}_temp_path {folder}/{kind};" for kind in kinds)
        (folder / "nginx.conf").write_text(
            f"daemon off; master_process off; pid {folder}/pid; events {{}}"
            f"http {{ access_log {folder}/access.log; {scratch}\n{site} }}"
        )
        self.port = port
        self.command = [program, "-e", "stderr", "-c", folder / "nginx.conf"]


@pytest.fixture
def short_study(tmp_path):
    whole = load_template("persense")
    kept = [*whole.with_role("item"), *whole.with_role("question")[:12]]
    (tmp_path / "study.toml").write_text(write_questionnaire(whole.replace(questions=kept)))
    return tmp_path / "study.toml"


def test_one_server_behind_https(tmp_path, new_folder, browser, short_study):
    port = free_port()
    public = f"https://localhost:{port}"
    with ExitStack() as running:
        site = running.enter_context(Install(new_folder(), PERSENSE_PUBLIC_URL=public))
        running.enter_context(Nginx(tmp_path, port, site.port))
        assert "no issues" in site.run("check", "--deploy", "--fail-level", "WARNING").stdout
        site.run("create_study", "s", "--file", short_study, "--open")
        site.serve("--no-worker")
        assert health(site) == (503, {"database": "ok", "broker": "ok", "workers": "down"})
        site.start("worker", "--processes", 1)
        wait_for(lambda: health(site)[0] == 200, "the workers")

        context = running.enter_context(browser.new_context(ignore_https_errors=True))
        page, site.url = context.new_page(), public
        take_survey(page, f"{public}/s/s/")
        site.sign_in(page)
        assert "max-age" in page.goto(f"{public}/studies/s/").headers["strict-transport-security"]
        assert re.search(r"Finished\s+1\b", page.inner_text("main"))
        assert {cookie["secure"] for cookie in context.cookies()} == {True}
    assert not (tmp_path / "access.log").read_text()


def test_two_workers_on_redis_share_a_grid_and_agree_with_one(tmp_path, install, short_study):
    def prepare(site):
        site.run("create_study", "s", "--file", short_study, "--open")
        site.run("simulate", "s", "--people", 150, "--seed", 3)

    def results(site):
        return list(csv.reader(site.run("export", "s", "--table", "results").stdout.splitlines()))

    prepare(install)
    install.run("train", "s")
    with ExitStack() as running:
        shared = {
            "PERSENSE_DATABASE_URL": running.enter_context(Postgres()).url,
            "PERSENSE_REDIS_URL": running.enter_context(Redis()).url,
            "PERSENSE_SECRET_KEY": "the same on every machine " * 2,
        }
        # A data folder each, so they share no disk. All three meet the empty database at once.
        web, *machines = (running.enter_context(Install(tmp_path / n, **shared)) for n in "abc")
        for machine in machines:
            machine.start("worker", "--processes", 1)
        web.serve("--no-worker")
        wait_for(lambda: health(web)[0] == 200, "the workers")
        prepare(web)
        # Asking the database is cheap, and leaves the cores to the workers.
        with psycopg.connect(shared["PERSENSE_DATABASE_URL"], autocommit=True) as database:
            scored = "SELECT COUNT(*) >= 12 * 9 FROM analysis_evaluation"
            wait_for(lambda: database.execute(scored).fetchone()[0], "the scores", timeout=240)
        wait_for(lambda: len(results(web)) == 1 + 12 * 9, "the grid")
        done = "Job.objects.filter(handler='grid.train_question', state='done')"
        assert web.python(f"print({done}.values('worker').distinct().count())") == "2"
        assert results(web) == results(install)
