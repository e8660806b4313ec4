"""The broker without Redis: one file per message, in the data folder.

Kombu's own filesystem transport shows files before they are written, so a crash or a full disk
leaves empty ones, which stop every worker that reads them.
"""

from contextlib import suppress
from pathlib import Path
from queue import Empty
from typing import Any
from uuid import uuid4

from kombu.transport import virtual
from kombu.utils import json


class Channel(virtual.Channel):
    @property
    def folder(self) -> Path:
        return self.connection.client.transport_options["folder"]

    def _put(self, queue: str, message: dict[str, Any], **options: Any) -> None:
        unfinished = self.folder / f"{uuid4().hex}.part"
        try:
            unfinished.write_text(json.dumps(message))
            unfinished.rename(unfinished.with_suffix(f".{queue}"))
        except OSError as error:
            unfinished.unlink(missing_ok=True)
            raise ConnectionError(f"{self.folder}: {error.strerror}") from error

    def _get(self, queue: str, timeout: float | None = None) -> dict[str, Any]:
        for path in self.folder.iterdir():
            if path.suffix == f".{queue}":
                # Whoever removes the file has the message. A power cut may have emptied it.
                with suppress(FileNotFoundError, ValueError):
                    content = path.read_bytes()
                    path.unlink()
                    return json.loads(content)
        raise Empty


class Transport(virtual.Transport):
    Channel = Channel
    driver_type = driver_name = "folder"
    global_state = virtual.BrokerState()

    def __init__(self, client: Any, **options: Any) -> None:
        super().__init__(client, **options)
        self.state = self.global_state
