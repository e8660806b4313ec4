"""The production web server."""

import multiprocessing
import os
import signal
import socket
from contextlib import nullcontext
from typing import Any

from django.db import connections
from django.utils.module_loading import import_string
from granian import Granian
from granian.constants import Interfaces
from granian.log import LogLevels

from persense_site.processes import exit_after, ignores_hangups
from surveys.core.errors import InputError


def require_free_port(host: str, port: int) -> None:
    # The server shares its port between processes, so it would not notice another PerSense there.
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        socket.create_server((host, port), family=family).close()
    except (OSError, OverflowError) as error:
        raise InputError(
            f"Cannot listen on {host}:{port} ({error}). Try another --port."
        ) from error


def serve(*, host: str, port: int, with_worker: bool) -> None:
    # Web processes import this module before Django is set up.
    from persense_site.supervisor import Supervisor

    connections.close_all()
    server = Granian(
        "persense_site.wsgi.application",
        address=host,
        port=port,
        interface=Interfaces.WSGI,
        workers=min(os.cpu_count() or 1, 4),
        blocking_threads=4,
        backpressure=512,
        log_level=LogLevels.error,
        respawn_failed_workers=True,
        workers_kill_timeout=3,
    )
    # Granian takes over SIGHUP as it starts, and its web processes would then not inherit `nohup`.
    on_hangup = signal.SIG_IGN if ignores_hangups() else server.signal_handler_interrupt
    server.on_startup(lambda: signal.signal(signal.SIGHUP, on_hangup))
    with Supervisor() if with_worker else nullcontext():
        server.serve(target_loader=_load_application)


def _load_application(target: str) -> Any:
    """Runs in each web process, which must let go of the port after kill -9 of the main one."""
    if parent := multiprocessing.parent_process():
        exit_after(parent.join)
    return import_string(target)
