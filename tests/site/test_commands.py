import os
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from persense_site.usage import COMMANDS
from tests.support import Install, listening, wait_for

NUMERICAL = {"numpy", "pandas", "pyarrow", "scipy", "sklearn", "numba"}
PRINTS = ("shell", "-v0", "-c", "print(1)")


def test_commands_that_meet_an_empty_folder_together_all_work(tmp_path):
    install = Install(tmp_path / "empty")
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda slug: install.run("create_study", slug), "abc"))
    assert install.python("print(Study.objects.count())") == "3"
    for name in ("secret_key", "persense.sqlite3"):
        assert stat.S_IMODE((install.folder / name).stat().st_mode) == 0o600


def test_help_loads_no_numerical_library(install):
    names = [name for group in COMMANDS.values() for name in group]
    lines = [["--help"], ["help"], *([name, "--help"] for name in names)]
    # One process asks for every help text, because starting Django for each would be slow.
    script = f"""
import sys
from contextlib import suppress
from persense_site.cli import main
for line in {lines}:
    sys.argv[1:] = line
    with suppress(SystemExit):
        main()
    if loaded := sys.modules.keys() & {NUMERICAL}:
        print(line, "loaded", loaded, file=sys.stderr)
"""
    command = [sys.executable, "-P", "-c", script]
    done = subprocess.run(command, env=install.environment, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    for name in names:
        assert f"usage: persense {name} " in done.stdout


def test_an_export_of_answers_loads_only_what_it_needs(install):
    install.run("create_study", "s", "--open")
    install.run("simulate", "s", "--people", 3)
    script = """
import sys
from persense_site.cli import run_command
run_command()
print(*sys.modules, file=sys.stderr)
sys.argv[-1] = "quality"
run_command()
"""
    command = [sys.executable, "-P", "-c", script, "export", "s", "--table", "responses"]
    done = subprocess.run(command, env=install.environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    loaded = set(done.stderr.split())
    slow = {*NUMERICAL, "celery", "chardet", "ninja", "numpy.ma", "xlsxwriter"}
    assert loaded & slow == {"numpy", "pyarrow"}
    # The second table is made with pandas, which must still work afterwards.
    assert len(done.stdout.splitlines()) == 2 * (1 + 3)


def test_a_command_clears_up_and_writes_out_before_it_exits(install):
    install.environment.pop("PYTHONUNBUFFERED", None)
    assert install.python("import atexit; atexit.register(print, 'last', end='')") == "last"


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_output_that_cannot_be_written_gives_no_traceback(install):
    install.environment.pop("PYTHONUNBUFFERED", None)
    install.run("create_study", "s")

    def outcome(*arguments, **popen):
        command = install.start(*arguments, stderr=subprocess.PIPE, text=True, **popen)
        return command.communicate()[1], command.returncode

    unread, end = os.pipe()
    os.close(unread)
    with os.fdopen(end, "w") as closed_pipe, Path("/dev/full").open("w") as full_disk:
        assert outcome(*PRINTS, stdout=closed_pipe) == ("", 1)
        for line in (PRINTS, ("export", "s", "--table", "responses")):
            assert outcome(*line, stdout=full_disk) == ("The disk is full.\n", 1)
    assert outcome("shell", "-v0", "-c", "pass", preexec_fn=lambda: os.close(1)) == ("", 0)


def test_bad_input_gets_one_line_and_no_output(install, tmp_path):
    install.run("create_study", "s")
    for arguments, cause in [
        (["export", "nope", "--table", "scores"], "no study 'nope'"),
        (["export", "s", "--table", "scores", "--output", tmp_path / "no" / "x"], "folder"),
        (["import_bundle", tmp_path / "absent.zip"], "No such file"),
    ]:
        done = install.run(*arguments, check=False)
        assert (done.returncode, done.stdout, done.stderr.count("\n")) == (1, "", 1)
        assert cause in done.stderr


def test_a_busy_port_is_named_and_kill_9_frees_it(install):
    server = install.serve("--no-worker")
    second = install.run("serve", "--port", install.port, check=False)
    assert "Cannot listen" in second.stderr
    os.kill(server.pid, 9)
    wait_for(lambda: not listening(install.port), "the web processes to follow their parent")


def test_a_link_to_set_a_password_names_the_port_that_is_served(install):
    install.serve("--no-worker")
    assert install.run("create_user", "a@example.org").stdout.startswith(f"{install.url}/accounts/")


def test_a_worker_can_log_to_a_terminal_that_stops_background_writers(install):
    script = """
import os, pty, termios
from persense_site.processes import start_child
os.login_tty(pty.openpty()[1])
modes = termios.tcgetattr(0)
modes[3] |= termios.TOSTOP
termios.tcsetattr(0, termios.TCSANOW, modes)
child = start_child("worker", "--lane", "unknown")
status = os.waitpid(child.pid, os.WUNTRACED)[1]
os._exit(os.WSTOPSIG(status) if os.WIFSTOPPED(status) else os.WEXITSTATUS(status))
"""
    done = subprocess.run([sys.executable, "-c", script], env=install.environment, timeout=60)
    assert done.returncode == 2, "the worker should refuse its lane, and not be stopped"
