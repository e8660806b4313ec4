"""The files in deploy/ that cannot be run here, before their own verifiers."""

import json
import re
import shutil
import subprocess
import sys

from persense_site.server import IDLE_SECONDS
from tests.support import ROOT, require

DEPLOY = ROOT / "deploy"


def test_systemd_has_no_remark_on_the_units(tmp_path):
    program = require(shutil.which("systemd-analyze"), "needs systemd-analyze")
    for unit in DEPLOY.glob("*.service"):
        installed = unit.read_text().replace("/opt/persense/bin/persense", sys.executable)
        (tmp_path / unit.name).write_text(installed)
    done = subprocess.run([program, "verify", *tmp_path.iterdir()], capture_output=True, text=True)
    # A misspelt setting is only a warning.
    assert (done.returncode, re.findall(r".*persense-.*", done.stderr)) == (0, [])


def test_compose_passes_on_the_settings_that_are_set_and_no_others(tmp_path):
    program = require(shutil.which("docker-compose"), "needs docker-compose")
    given = {
        "PERSENSE_PUBLIC_URL": "https://survey.example.org",
        "PERSENSE_SECRET_KEY": "secret",
        "PERSENSE_EMAIL_URL": "smtps://mail.example.org",
        "PERSENSE_TIME_ZONE": "Asia/Tokyo",
    }
    lines = [f"{name}={value}" for name, value in given.items()]
    (tmp_path / ".env").write_text("\n".join([*lines, "DATABASE_PASSWORD=word"]))
    file = shutil.copy(DEPLOY / "compose.yaml", tmp_path)
    config = subprocess.check_output([program, "-f", file, "config", "--format", "json"], env={})
    for service in ("web", "worker"):
        passed = json.loads(config)["services"][service]["environment"]
        assert {name: value for name, value in passed.items() if value is not None} == given | {
            "PERSENSE_DATABASE_URL": "postgres://persense:word@database/persense",
            "PERSENSE_REDIS_URL": "redis://broker/0",
        }


def test_nginx_closes_an_idle_connection_before_the_server_does():
    [seconds] = re.findall(r"keepalive_timeout (\d+)s;", (DEPLOY / "nginx.conf").read_text())
    assert int(seconds) < IDLE_SECONDS
