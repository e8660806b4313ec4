"""Runs Django behind Granian, so that a slow client costs a socket and never a thread.

An event loop receives the whole request before a thread sees it, and the thread writes the whole
response before the loop sends it. Each kind of request has threads of its own.
"""

import asyncio
import logging
import re
import sys
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import partial
from io import BytesIO
from tempfile import SpooledTemporaryFile
from typing import IO, Any

from granian.rsgi import RSGIProtocolClosed, RSGIProtocolError, RSGIReadError, Scope

from persense_site.middleware import MAX_REQUEST_BYTES, PARTICIPANT_PATHS
from persense_site.threads import Threads
from surveys.core.limits import MEGABYTE

# In each web process.
THREADS = {"participants": 4, "researchers": 3, "downloads": 2, "health": 1}
DOWNLOAD_PATH = re.compile(r"/studies/[^/]+/exports/(?!import/).+|/api/studies/[^/]+/tables/.+")
# A client that sends or takes nothing for this long is dropped.
PATIENCE_SECONDS = 60
# A longer body waits in a temporary file, which has no name and is gone once closed.
IN_MEMORY_BYTES = MEGABYTE // 4
# Keeps unfinished uploads from filling the disk. Participants' forms are too small to count.
MOST_SPOOLED_BYTES = 5 * MAX_REQUEST_BYTES
# How long a thread that computes an export keeps Python's lock from one that serves a participant.
# While there is none, switching so often would only cost time.
SWITCH_SECONDS, USUAL_SWITCH_SECONDS = 0.001, sys.getswitchinterval()
CLIENT_LEFT = (RSGIProtocolClosed, RSGIProtocolError, RSGIReadError, TimeoutError)
logger = logging.getLogger(__name__)

Environ = dict[str, Any]
Headers = list[tuple[str, str]]
Application = Callable[[Environ, Callable[..., Any]], Iterable[bytes]]


class TooManyUploads(Exception):
    pass


def _buffer(size: int) -> IO[bytes]:
    return BytesIO() if size <= IN_MEMORY_BYTES else SpooledTemporaryFile(IN_MEMORY_BYTES)


@dataclass
class Exchange:
    """One request and its response."""

    request_body: IO[bytes] = field(default_factory=BytesIO)
    request_bytes: int = 0
    status: int = 500
    headers: Headers = field(default_factory=list)
    response_body: IO[bytes] = field(default_factory=BytesIO)
    is_abandoned: bool = False

    def start_response(self, status: str, headers: Headers, exc_info: object = None) -> None:
        self.status, self.headers = int(status[:3]), headers
        stated = (int(value) for name, value in headers if name == "Content-Length")
        self.response_body = _buffer(next(stated, sys.maxsize))

    def refuse(self, status: int, message: str) -> None:
        self.response_body.close()
        self.response_body = BytesIO()
        self.response_body.write(message.encode())
        self.status, self.headers = status, [("Content-Type", "text/plain; charset=utf-8")]

    def close(self) -> None:
        self.request_body.close()
        self.response_body.close()


def kind_of(path: str) -> str:
    if path.startswith((*PARTICIPANT_PATHS, "/static/")):
        return "participants"
    if path == "/health/":
        return "health"
    return "downloads" if DOWNLOAD_PATH.fullmatch(path) else "researchers"


class Gateway:
    """An RSGI application (Granian's own interface) around a WSGI one."""

    def __init__(self, application: Application) -> None:
        self.application = application
        self.threads = {kind: Threads(count, kind) for kind, count in THREADS.items()}
        self.spooled_bytes = 0

    async def __call__(self, scope: Scope, client: Any) -> None:
        with closing(Exchange()) as exchange, suppress(*CLIENT_LEFT):
            try:
                await self._receive(scope, client, exchange)
                await self._compute(scope, client, exchange)
            except TooManyUploads:
                exchange.refuse(503, "The server is receiving too many files. Try again shortly.")
            finally:
                self.spooled_bytes -= _beyond_memory(exchange.request_bytes)
            await _send(client, exchange)

    async def _receive(self, scope: Scope, client: Any, exchange: Exchange) -> None:
        declared = int(scope.headers.get("content-length", 0))
        if declared > MAX_REQUEST_BYTES:
            return  # Django refuses it from that header alone.
        # Reading on to the end of a body of known length would cost another turn of the loop.
        expected = MAX_REQUEST_BYTES + 1 if _is_chunked(scope) else declared
        if not expected:
            return
        reader, is_whole, exchange.request_body = client.reader(), False, _buffer(expected)
        while not is_whole and exchange.request_bytes < expected:
            async with asyncio.timeout(PATIENCE_SECONDS):
                piece, is_whole = await reader.read()
            spooled_before = _beyond_memory(exchange.request_bytes)
            exchange.request_bytes += len(piece)
            if spooled := _beyond_memory(exchange.request_bytes):
                self.spooled_bytes += spooled - spooled_before
                if self.spooled_bytes > MOST_SPOOLED_BYTES:
                    raise TooManyUploads
            exchange.request_body.write(piece)
        exchange.request_body.seek(0)

    async def _compute(self, scope: Scope, client: Any, exchange: Exchange) -> None:
        kind = kind_of(scope.path)
        work = self.threads[kind].run(partial(self._run, _environ(scope, exchange), exchange))
        is_contended = self.threads["researchers"].busy or self.threads["downloads"].busy
        sys.setswitchinterval(SWITCH_SECONDS if is_contended else USUAL_SWITCH_SECONDS)
        if kind == "downloads":
            # Nobody should wait behind a long export whose reader has left.
            leaving = asyncio.ensure_future(client.watch())
            await asyncio.wait([work, leaving], return_when=asyncio.FIRST_COMPLETED)
            exchange.is_abandoned = not leaving.cancel()
        await work

    def _run(self, environ: Environ, exchange: Exchange) -> None:
        """All in one thread, since a streamed response uses that thread's database connection."""
        if exchange.is_abandoned:
            return
        pieces: Any = self.application(environ, exchange.start_response)
        try:
            for piece in pieces:
                if exchange.is_abandoned:
                    return
                exchange.response_body.write(piece)
        except Exception:
            logger.exception("A response could not be completed")
            exchange.refuse(500, "The file could not be written. The server's log has the details.")
        finally:
            if hasattr(pieces, "close"):
                pieces.close()


async def _send(client: Any, exchange: Exchange) -> None:
    if exchange.is_abandoned:
        return
    body, size = exchange.response_body, exchange.response_body.tell()
    body.seek(0)
    if size <= IN_MEMORY_BYTES:
        client.write_bytes(exchange.status, exchange.headers, body.read())
        return
    headers = [pair for pair in exchange.headers if pair[0].lower() != "content-length"]
    writer = client.writer(exchange.status, [*headers, ("Content-Length", str(size))])
    try:
        while piece := body.read(IN_MEMORY_BYTES):
            async with asyncio.timeout(PATIENCE_SECONDS):
                await writer.write_bytes(piece)
    except TimeoutError:
        writer.abort()


def _beyond_memory(size: int) -> int:
    return max(size - IN_MEMORY_BYTES, 0)


def _is_chunked(scope: Scope) -> bool:
    return "transfer-encoding" in scope.headers


def _environ(scope: Scope, exchange: Exchange) -> Environ:
    host, _, port = scope.server.rpartition(":")
    environ: Environ = {
        "REQUEST_METHOD": scope.method,
        # WSGI passes a path's bytes as Latin-1.
        "PATH_INFO": scope.path.encode().decode("latin-1"),
        "QUERY_STRING": scope.query_string,
        "SERVER_NAME": host,
        "SERVER_PORT": port,
        "SERVER_PROTOCOL": f"HTTP/{scope.http_version}",
        "REMOTE_ADDR": scope.client.rpartition(":")[0].strip("[]"),
        "CONTENT_LENGTH": scope.headers.get("content-length", str(exchange.request_bytes)),
        "CONTENT_TYPE": scope.headers.get("content-type", ""),
        "wsgi.url_scheme": scope.scheme,
        "wsgi.input": exchange.request_body,
        "wsgi.errors": sys.stderr,
    }
    for name, value in scope.headers.items():
        # Otherwise X_Forwarded_For could pass for the header that the proxy sets.
        if "_" not in name:
            key = f"HTTP_{name.upper().replace('-', '_')}"
            separator = "; " if name == "cookie" else ","
            environ[key] = environ[key] + separator + value if key in environ else value
    return environ
