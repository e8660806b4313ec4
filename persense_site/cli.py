"""The `persense` command: Django's management commands on a database that sets itself up."""

import atexit
import errno
import gc
import io
import os
import signal
import sys
import threading
from contextlib import suppress
from typing import NoReturn

from persense_site.processes import collect_garbage_rarely, ignores_hangups
from persense_site.usage import usage

NEEDS_NO_SCHEMA = frozenset(
    {"check", "compilemessages", "help", "makemessages", "makemigrations", "migrate", "version"}
)
# Libraries read these as they load.
QUICK_START = {
    # Otherwise pydantic reads the description of every installed package, in search of plugins.
    "PYDANTIC_DISABLE_PLUGINS": "__all__",
    # An idle thread of NumPy's spins for 2 ** this many cycles. The default is 28.
    "OPENBLAS_THREAD_TIMEOUT": "20",
}


def main() -> None:
    """For a process that does nothing else. Other code calls `run_command`."""
    if sys.argv[1:] in ([], ["-h"], ["--help"], ["--version"]):
        from importlib.metadata import version

        print(f"PerSense {version('persense')}" if "--version" in sys.argv else usage())
        return
    # As with Ctrl-C, a command unwinds: it hands back its jobs and removes its unfinished files.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if not ignores_hangups():
        signal.signal(signal.SIGHUP, signal.default_int_handler)
    if "--child" in sys.argv:
        # It is in the terminal's background, where `stty tostop` would halt it as soon as it logs.
        signal.signal(signal.SIGTTOU, signal.SIG_IGN)
    for name, value in QUICK_START.items():
        os.environ.setdefault(name, value)
    collect_garbage_rarely()
    # What Django loads stays for good, so searching it for garbage is a tenth of a short command.
    gc.disable()
    # Otherwise Python takes every loaded class apart as it exits, a quarter of a short command.
    atexit.register(gc.freeze)
    # Registered before any library's own clearing up, so that it runs after all of that.
    succeeded = threading.Event()
    atexit.register(lambda: succeeded.is_set() and exit_without_unloading())
    try:
        run_command()
        succeeded.set()
    except KeyboardInterrupt:
        with suppress(OSError):  # The terminal may have closed.
            print("Stopped.", file=sys.stderr, flush=True)
        # Threads may still be fitting models, and an ordinary exit would free the memory they use.
        os._exit(128 + signal.SIGINT)


def exit_without_unloading() -> NoReturn:
    flush_output()
    os._exit(0)


def flush_output() -> None:
    # Either is None if the command was started with it closed.
    for stream in filter(None, (sys.stdout, sys.stderr)):
        stream.flush()


def run_command() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "persense_site.settings")
    import django
    from django.core.exceptions import ImproperlyConfigured
    from django.core.management import execute_from_command_line, get_commands
    from django.db import OperationalError

    if isinstance(sys.stdout, io.TextIOWrapper):
        # What is printed is a TOML or CSV file, whose encoding must not follow the locale.
        sys.stdout.reconfigure(encoding="utf-8")
    arguments = sys.argv[1:]
    try:
        django.setup()
        gc.freeze()
        gc.enable()
        # A child process does not migrate: its parent has, and it must survive a database outage.
        is_exempt = not {"-h", "--help", "--child"}.isdisjoint(arguments)
        if arguments and arguments[0] in get_commands().keys() - NEEDS_NO_SCHEMA and not is_exempt:
            migrate_if_needed()
        execute_from_command_line(["persense", *arguments])
        flush_output()
    except ImproperlyConfigured as error:
        sys.exit(str(error))
    except OperationalError as error:
        sys.exit(f"The database could not be used: {error}")
    except OSError as error:
        if error.errno not in (errno.EPIPE, errno.ENOSPC):
            raise
        # Keep Python from trying the rest of the output again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        # A reader that has had enough (say, `head`) needs no message.
        sys.exit("The disk is full." if error.errno == errno.ENOSPC else 1)


def migrate_if_needed() -> None:
    from django.conf import settings
    from django.core.management import call_command
    from django.db import connection
    from filelock import FileLock

    # Two commands may meet an empty folder at the same moment.
    with FileLock(settings.DATA_DIR / "migrate.lock"):
        if not has_unapplied_migrations():
            return
        if connection.vendor == "postgresql":
            # Other machines do not share the folder. Closing the connection releases this.
            connection.cursor().execute("SELECT pg_advisory_lock(hashtext('persense migrate'))")
        call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
        connection.close()


def has_unapplied_migrations() -> bool:
    """By their files' names, since loading them all would slow every command."""
    from pkgutil import iter_modules

    from django.apps import apps
    from django.db import connection
    from django.db.migrations.recorder import MigrationRecorder

    applied = MigrationRecorder(connection).applied_migrations()
    return any(
        (app.label, module.name) not in applied
        for app in apps.get_app_configs()
        for module in iter_modules([f"{app.path}/migrations"])
    )
