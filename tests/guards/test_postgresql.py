import os
import subprocess
import sys

from tests.support import ROOT, Postgres

FILES = ("tests/guards/test_awkward_text.py", "tests/guards/form_fields.py")


def test_awkward_text_is_as_harmless_on_postgresql():
    """It refuses what SQLite takes: NUL, numbers past their column's range, and overlong text."""
    command = [sys.executable, "-m", "pytest", "-q", "--ds=tests.guards.postgresql_settings"]
    command += ["-k", "not exports and not chart"]  # these only read what the others have stored
    with Postgres() as postgres:
        done = subprocess.run(
            [*command, "--tb=short", "--show-capture=no", *FILES],
            cwd=ROOT,
            env=os.environ | {"TEST_DATABASE_URL": postgres.url},
            capture_output=True,
            text=True,
        )
    assert done.returncode == 0, done.stdout + done.stderr
