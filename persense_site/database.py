"""PERSENSE_DATABASE_URL, as Django's database settings."""

from pathlib import Path
from typing import Any

import dj_database_url
from django.db import connections

from persense_site.data_folder import private_file

SQLITE_PRAGMAS = (
    "journal_mode=WAL",
    # These two make a saved answer survive a power cut. Only macOS needs the second.
    "synchronous=FULL",
    "fullfsync=ON",
    # Overwrites erased answers.
    "secure_delete=ON",
)


def database_settings(url: str, data_folder: Path) -> dict[str, Any]:
    database: dict[str, Any]
    if url:
        database = dict(dj_database_url.parse(url, conn_health_checks=True))
    else:
        database = {
            "ENGINE": "django.db.backends.sqlite3",
            "NAME": private_file(data_folder / "persense.sqlite3"),
        }
    if database["ENGINE"].endswith("sqlite3"):
        options = {
            "transaction_mode": "IMMEDIATE",
            "timeout": 60,
            "init_command": "; ".join(f"PRAGMA {pragma}" for pragma in SQLITE_PRAGMAS),
        }
    else:
        options = {"connect_timeout": 5} | database.get("OPTIONS", {})
    return database | {"OPTIONS": options, "CONN_MAX_AGE": None}


def use_connection_pool(size: int) -> None:
    """For web processes on PostgreSQL. Call it before the first query.

    Commands and workers connect directly, since a pool hides the reason why it cannot connect.
    """
    database = connections.settings["default"]
    if not database["ENGINE"].endswith("postgresql"):
        return
    database["CONN_MAX_AGE"] = 0
    database["OPTIONS"]["pool"] = {
        "min_size": 1,
        "max_size": size,
        "max_idle": 60,
        # In an outage, people soon get the page that says so, and are soon served again after it.
        "timeout": 2,
        "reconnect_timeout": 2,
    }
