"""Backups are SQLite files, whichever database is in use.

So one routine copies in both directions, and the usual migrations upgrade an old backup.
"""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.contrib.auth.models import User
from django.contrib.sessions.models import Session
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import DEFAULT_DB_ALIAS, DatabaseError, connection, connections, transaction
from django.db.migrations.loader import MigrationLoader
from django.db.models import BinaryField, Model

from analysis.models import Pulse
from analysis.models.imports import Upload, UploadBlock, UploadFile
from persense_site.later_erasures import honour_later_erasures
from surveys.core.errors import InputError
from surveys.models import Response, SentForm
from surveys.studies import erasure_marks, staging

BACKUP = "backup"
ROWS_PER_BATCH = 1000
# These hold temporary state. An upload may also have identifying columns that must not be kept.
LEFT_OUT = (Pulse, SentForm, Session, Upload, UploadBlock, UploadFile)


def back_up(path: Path) -> None:
    """Copy a consistent snapshot of the database, without blocking anyone who is answering."""
    if path.exists():
        raise InputError(f"{path} exists already. Choose a new name, so that no backup is lost.")
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent}.")
    with tempfile.TemporaryDirectory(prefix=".persense-backup-", dir=path.parent) as folder:
        unfinished = Path(folder, "backup.sqlite3")
        unfinished.touch(mode=0o600)
        with _opened(unfinished):
            _migrate()
            with _snapshot():
                _copy(DEFAULT_DB_ALIAS, BACKUP)
        with unfinished.open("rb") as written:
            os.fsync(written.fileno())
        unfinished.rename(path)


def restore(path: Path, *, erasures_from: Iterable[Path] = ()) -> list[str]:
    """Fill an empty database, all or nothing. The backup itself is left as it is.

    Returns sentences about later erasures, which this data folder or `erasures_from` knows of.
    """
    for data_folder in erasures_from:
        _adopt_erasures(data_folder)
    with tempfile.TemporaryDirectory(prefix="persense-restore-") as folder:
        copy = Path(folder, "backup.sqlite3")
        shutil.copyfile(path, copy)
        with _opened(copy):
            _require_a_backup(path)
            _migrate()
            with transaction.atomic():
                _require_an_empty_database()
                _copy(BACKUP, DEFAULT_DB_ALIAS)
                # The backup may have caught a large import or deletion half-way.
                staging.clear_leftovers()
                return honour_later_erasures()


def _adopt_erasures(data_folder: Path) -> None:
    if not any((data_folder / name).is_dir() for name in ("broker", erasure_marks.FOLDER_NAME)):
        raise InputError(f"{data_folder} is not a PerSense data folder.")
    erasure_marks.folder().mkdir(mode=0o700, exist_ok=True)
    for mark in (data_folder / erasure_marks.FOLDER_NAME).glob("*"):
        (erasure_marks.folder() / mark.name).touch()


def _require_a_backup(path: Path) -> None:
    try:
        with connections[BACKUP].cursor() as cursor:
            (state,) = cursor.execute("PRAGMA quick_check(1)").fetchone()
        loader = MigrationLoader(connections[BACKUP])
    except DatabaseError as error:
        raise InputError(f"{path} is not a whole PerSense backup: {error}.") from error
    if state != "ok" or ("surveys", "0001_initial") not in loader.applied_migrations:
        raise InputError(f"{path} is not a whole PerSense backup.")
    if loader.applied_migrations.keys() - loader.disk_migrations.keys():
        raise InputError(f"{path} was made by a newer PerSense. Upgrade, then restore it.")


def _require_an_empty_database() -> None:
    for model in _models():
        is_users_work = model is User or model._meta.app_label in ("surveys", "analysis")
        if is_users_work and model not in LEFT_OUT and model._base_manager.exists():
            raise InputError(
                f"This database already holds {model._meta.verbose_name_plural}. Restore into an "
                "empty one: set PERSENSE_DATA_DIR or PERSENSE_DATABASE_URL to a new place, "
                f"and add --erasures-from {settings.DATA_DIR} so that erased people stay erased."
            )


def _models() -> list[type[Model]]:
    return [m for m in apps.get_models(include_auto_created=True) if not m._meta.proxy]


def _copy(source: str, target: str) -> None:
    operations = connections[target].ops
    tables = [model._meta.db_table for model in _models()]
    with transaction.atomic(using=target), connections[target].cursor() as cursor:
        # Migrating has filled Django's own tables, under ids that may differ from the source's.
        for statement in operations.sql_flush(no_style(), tables):
            cursor.execute(statement)
        for model in _models():
            if model not in LEFT_OUT:
                _copy_table(model, source, target)
        for statement in operations.sequence_reset_sql(no_style(), _models()):
            cursor.execute(statement)


def _copy_table(model: type[Model], source: str, target: str) -> None:
    has_blobs = any(isinstance(field, BinaryField) for field in model._meta.fields)
    size = 20 if has_blobs and model is not Response else ROWS_PER_BATCH
    if connections[source].vendor == connections[target].vendor:
        _copy_stored_values(model, source, target, size)
        return
    rows = model._base_manager.using(source).defer(None).order_by("pk").iterator(size)
    while batch := list(islice(rows, size)):
        model._base_manager.using(target).bulk_create(batch)


def _copy_stored_values(model: type[Model], source: str, target: str, size: int) -> None:
    """From SQLite to SQLite nothing needs converting, which is most of the work."""
    quote = connections[source].ops.quote_name
    table = quote(model._meta.db_table)
    columns = [quote(str(field.column)) for field in model._meta.concrete_fields]
    places = ", ".join(["%s"] * len(columns))
    insert = f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({places})"
    with connections[source].cursor() as reading, connections[target].cursor() as writing:
        # The plus sign hides a column's type from the driver, which would parse its dates.
        reading.execute(f"SELECT +{', +'.join(columns)} FROM {table}")
        while rows := reading.fetchmany(size):
            writing.executemany(insert, rows)


@contextmanager
def _opened(path: Path) -> Iterator[None]:
    file = {"ENGINE": "django.db.backends.sqlite3", "NAME": path}
    connections.settings[BACKUP] = connections.configure_settings({"default": file})["default"]
    try:
        yield
    finally:
        connections[BACKUP].close()
        del connections[BACKUP], connections.settings[BACKUP]


def _migrate() -> None:
    call_command("migrate", database=BACKUP, verbosity=0, interactive=False, skip_checks=True)


@contextmanager
def _snapshot() -> Iterator[None]:
    # Not atomic(), which on SQLite takes the write lock.
    is_sqlite = connection.vendor == "sqlite"
    with connection.cursor() as cursor:
        cursor.execute("BEGIN DEFERRED" if is_sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")
