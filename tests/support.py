"""Real processes for tests and benchmarks: PerSense itself, PostgreSQL and Redis, on loopback."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
SHARED_DATA = ROOT.parent / "shared" / "data"
PASSWORD = "correct horse staple"


def require(available, reason):
    """Skip in a user's clone, but fail in CI, where nothing may skip."""
    if not available:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    return available


def shared(path):
    require((SHARED_DATA / path).exists(), f"needs ../shared/data/{path}")
    return SHARED_DATA / path


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def certificate_for_localhost(folder):
    """The files of a self-signed certificate and of its key."""
    certificate, key = folder / "fullchain.pem", folder / "privkey.pem"
    request = [require(shutil.which("openssl"), "needs openssl"), "req", "-x509", "-nodes"]
    request += ["-newkey", "rsa:2048", "-keyout", key, "-out", certificate]
    request += ["-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost"]
    subprocess.run(request, check=True, capture_output=True)
    return certificate, key


def wait_for(condition, what, timeout=90):
    deadline = time.monotonic() + timeout
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.05)
    return result


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def stop(process):
    process.terminate()
    try:
        process.wait(15)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()


class Install:
    """One data folder, driven through the `persense` command as a user would."""

    def __init__(self, folder, **environment):
        self.folder = Path(folder)
        self.command = [sys.executable, "-P", "-m", "persense_site"]
        self.environment = os.environ | {
            "DJANGO_SETTINGS_MODULE": "persense_site.settings",
            "PERSENSE_DATA_DIR": str(self.folder),
            "PYTHONPATH": str(ROOT),
            "PYTHONDONTWRITEBYTECODE": "",
            **environment,
        }
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.processes = []

    def run(self, *arguments, check=True):
        command = [*self.command, *map(str, arguments)]
        done = subprocess.run(command, env=self.environment, capture_output=True, text=True)
        assert not check or done.returncode == 0, done.stderr
        return done

    def python(self, code):
        """Run code with the models imported, and return what it prints."""
        return self.run("shell", "--verbosity=0", "--command", code).stdout.strip()

    def outputs(self, *commands):
        """What each command prints. They share a process, whose start takes longer than most."""
        lines = [list(map(str, command)) for command in commands]
        code = "from django.core.management import call_command\n"
        code += f"for line in {lines}: call_command(*line); print(end='\\0', flush=True)"
        return self.run("shell", "--verbosity=0", "--command", code).stdout.split("\0")[:-1]

    def start(self, *arguments, **popen):
        command = [*self.command, *map(str, arguments)]
        self.processes.append(subprocess.Popen(command, env=self.environment, **popen))
        return self.processes[-1]

    def serve(self, *arguments, command="serve", **popen):
        server = self.start(command, "--port", self.port, *arguments, **popen)
        wait_for(lambda: server.poll() is not None or listening(self.port), "the server")
        assert server.poll() is None, "the server stopped"
        return server

    def sign_in(self, page, email="admin@example.org", admin=True):
        link = self.run("create_user", email, *["--admin"] * admin).stdout.strip()
        page.goto(self.url + link[link.index("/accounts/") :])
        page.fill("[name=new_password1]", PASSWORD)
        page.fill("[name=new_password2]", PASSWORD)
        page.get_by_role("button", name="Save and sign in").click()
        page.wait_for_url(self.url + "/")

    def close(self):
        for process in self.processes:
            stop(process)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.close()


class Service:
    """A server that can be stopped and started again on the same port."""

    user = None

    def start(self):
        self.process = subprocess.Popen(
            self.command, user=self.user, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        wait_for(self.ready, type(self).__name__)

    def ready(self):
        return listening(self.port)

    def stop(self):
        stop(self.process)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *error):
        self.stop()


class Redis(Service):
    def __init__(self):
        program = require(shutil.which("redis-server"), "needs redis-server")
        self.port = free_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self.command = [program, "--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]


class Postgres(Service):
    def __init__(self, fsync="off"):
        found = shutil.which("initdb") or max(
            Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None
        )
        self.programs = Path(require(found, "needs PostgreSQL")).resolve().parent
        self.folder = tempfile.mkdtemp(prefix="persense-postgres-")
        # PostgreSQL refuses to run as root.
        self.user = "postgres" if os.geteuid() == 0 else None
        if self.user:
            shutil.chown(self.folder, self.user)
        self.port = free_port()
        self.url = f"postgres://persense@127.0.0.1:{self.port}/postgres"
        initdb = [self.programs / "initdb", "-D", self.folder, "-U", "persense", "-A", "trust"]
        initdb += ["--encoding=UTF8", "--no-sync"]
        subprocess.run(initdb, user=self.user, cwd=self.folder, check=True, capture_output=True)
        self.command = [self.programs / "postgres", "-D", self.folder, "-p", str(self.port)]
        self.command += ["-h", "127.0.0.1", "-k", self.folder, "-c", f"fsync={fsync}"]

    def ready(self):
        probe = [self.programs / "pg_isready", "-q", "-h", "127.0.0.1", "-p", str(self.port)]
        return subprocess.run(probe).returncode == 0

    def copy_database(self, name):
        """The address of a new database that holds what the first one does."""
        createdb = [self.programs / "createdb", "-h", "127.0.0.1", "-p", str(self.port)]
        subprocess.run([*createdb, "-U", "persense", "--template=postgres", name], check=True)
        return self.url.removesuffix("postgres") + name

    def stop(self):
        self.process.send_signal(2)  # a fast shutdown, which does not wait for clients
        self.process.wait()

    def __exit__(self, *error):
        self.stop()
        shutil.rmtree(self.folder)
