"""The production web server."""

import gc
import multiprocessing
import resource
import signal
import socket
from contextlib import nullcontext, suppress

from django.conf import settings
from django.db import connections
from django.utils.module_loading import import_string
from granian import Granian
from granian.constants import HTTPModes, Interfaces
from granian.http import HTTP1Settings
from granian.log import LogLevels

from persense_site.data_folder import record_local_url
from persense_site.database import use_connection_pool
from persense_site.gateway import THREADS, Gateway
from persense_site.processes import (
    affordable_processes,
    collect_garbage_rarely,
    exit_after,
    ignores_hangups,
)
from surveys.core.errors import InputError

MOST_WEB_PROCESSES = 4
# Every client holds a socket, and macOS allows a process only 256 unless it asks.
OPEN_FILES = 10_000
# A connection with no request is closed after this. deploy/nginx.conf lets go sooner.
IDLE_SECONDS = 30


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
    record_local_url(settings.DATA_DIR, host, port)
    _allow_many_sockets()
    server = Granian(
        "persense_site.wsgi.application",
        address=host,
        port=port,
        interface=Interfaces.RSGI,
        http=HTTPModes.http1,
        websockets=False,
        workers=_web_processes(with_worker),
        # A request may hold two temporary files as well as its socket.
        backpressure=OPEN_FILES // 4,
        http1_settings=HTTP1Settings(header_read_timeout=IDLE_SECONDS * 1000),
        log_level=LogLevels.error,
        respawn_failed_workers=True,
        workers_kill_timeout=3,
    )
    # Granian takes over SIGHUP as it starts, and its web processes would then not inherit `nohup`.
    on_hangup = signal.SIG_IGN if ignores_hangups() else server.signal_handler_interrupt
    server.on_startup(lambda: signal.signal(signal.SIGHUP, on_hangup))
    with Supervisor() if with_worker else nullcontext():
        server.serve(target_loader=_load_application)


def _web_processes(with_worker: bool) -> int:
    """Each loads its own copy of the libraries, so beside workers they get half the machine."""
    share = affordable_processes() // 2 if with_worker else affordable_processes()
    return min(max(share, 1), MOST_WEB_PROCESSES)


def _allow_many_sockets() -> None:
    allowed, ceiling = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):
        resource.setrlimit(
            resource.RLIMIT_NOFILE, (max(allowed, min(OPEN_FILES, ceiling)), ceiling)
        )


def _load_application(target: str) -> Gateway:
    """Runs in each web process, which must let go of the port after kill -9 of the main one."""
    if parent := multiprocessing.parent_process():
        exit_after(parent.join)
    collect_garbage_rarely()
    application = import_string(target)
    # What Django has loaded stays for good, so it need never be searched for garbage.
    gc.freeze()
    use_connection_pool(size=sum(THREADS.values()))
    return Gateway(application)
