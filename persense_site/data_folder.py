"""The folder that holds an installation's state, with its secret key and local address."""

import os
import secrets
from contextlib import suppress
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured
from filelock import FileLock
from platformdirs import user_data_dir


def open_data_folder() -> Path:
    chosen = os.environ.get("PERSENSE_DATA_DIR") or user_data_dir("persense")
    folder = Path(chosen).expanduser().resolve()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        (folder / "broker").mkdir(mode=0o700, exist_ok=True)
    except OSError as error:
        raise ImproperlyConfigured(
            f"Cannot keep data in {folder}: {error.strerror}. "
            "Set PERSENSE_DATA_DIR to a folder you can write to."
        ) from error
    return folder


def private_file(path: Path) -> Path:
    """Create `path` for its owner alone, since the folder may have been made with a looser mode."""
    if not path.exists():
        path.touch(mode=0o600)
    return path


def stored_secret_key(folder: Path) -> str:
    with FileLock(folder / "secret_key.lock"):
        path = private_file(folder / "secret_key")
        if not path.read_text():
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text().strip()


def local_url(folder: Path) -> str:
    """Where this folder was last served, for links when there is no public address."""
    record = folder / "local_url"
    return (record.exists() and record.read_text()) or "http://127.0.0.1:8000"


def record_local_url(folder: Path, host: str, port: int) -> None:
    loopback = "[::1]" if ":" in host else "127.0.0.1"
    # The server must still start on a full disk.
    with suppress(OSError):
        (folder / "local_url").write_text(f"http://{loopback}:{port}")
