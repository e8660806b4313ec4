"""Adding or deleting very many people on SQLite, where one writer makes all others wait.

The rows are written in short turns, out of sight: in a hidden study, or under IDs that
`responses.counted` skips. One last transaction shows them all. Whatever is still out of sight
when nobody holds the lock was left by a failure, and is deleted.
"""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic, sleep

from django.conf import settings
from django.db import connection, transaction
from django.db.models import QuerySet
from filelock import FileLock, Timeout

from surveys.models import Response, StagedImport, Study
from surveys.models.studies import HIDDEN_PREFIX
from surveys.studies.bulk import delete_rows
from surveys.studies.erasure import flush_erased

ROWS_PER_STEP = 1000
# Fewer are written in one transaction.
MANY_PEOPLE = 20_000
TURN_SECONDS = 0.2
# A writer that waits for SQLite looks again every 0.1 s.
PAUSE_SECONDS = 0.11


def needs_turns(people: int) -> bool:
    return people >= MANY_PEOPLE and _can_take_turns()


def in_turns(steps: Iterator[None]) -> None:
    """Run a generator that yields wherever its writes may be committed."""
    while True:
        with transaction.atomic():
            deadline = monotonic() + TURN_SECONDS
            if not any(monotonic() > deadline for _ in steps):
                return
        if _can_take_turns():
            sleep(PAUSE_SECONDS)


@contextmanager
def out_of_sight() -> Iterator[None]:
    """Hide things only in this block. What it has not shown by its end is deleted."""
    with _lock():
        _delete_leftovers()
        try:
            yield
        finally:
            _delete_leftovers()


def hide(study: Study) -> None:
    """From here on `Study.objects` does not find it, and its slug is free."""
    study.slug = HIDDEN_PREFIX + secrets.token_hex(8)
    study.save(update_fields=["slug"])


def show(study: Study, slug: str) -> Study:
    study.slug = slug
    study.save(update_fields=["slug"])
    return study


def reserve_ids(study: Study, count: int) -> range:
    """IDs for new responses, which stay out of sight until their `StagedImport` is deleted."""
    table = Response._meta.db_table
    with connection.cursor() as cursor:
        cursor.execute("SELECT COALESCE(MAX(seq), 0) FROM sqlite_sequence WHERE name = %s", [table])
        (last,) = cursor.fetchone()
        cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
        cursor.execute("INSERT INTO sqlite_sequence VALUES (%s, %s)", [table, last + count])
    StagedImport.objects.create(study=study, first_id=last + 1, last_id=last + count)
    return range(last + 1, last + count + 1)


def was_interrupted() -> bool:
    if not _has_leftovers():
        return False
    try:
        with _lock().acquire(blocking=False):
            return _has_leftovers()
    except Timeout:
        return False


def clear_leftovers() -> None:
    """Waits for work that is under way."""
    with out_of_sight():
        pass


def _lock() -> FileLock:
    return FileLock(settings.DATA_DIR / "staging.lock")


def _has_leftovers() -> bool:
    return StagedImport.objects.exists() or _hidden_studies().exists()


def _can_take_turns() -> bool:
    return connection.vendor == "sqlite" and not connection.in_atomic_block


def _hidden_studies() -> QuerySet[Study]:
    return Study._base_manager.filter(slug__startswith=HIDDEN_PREFIX)


def _delete_leftovers() -> None:
    if _has_leftovers():
        in_turns(_deleting_leftovers())
        transaction.on_commit(flush_erased)


def _deleting_leftovers() -> Iterator[None]:
    for staged in StagedImport.objects.all():
        ids = (staged.first_id, staged.last_id)
        yield from _deleting(Response.objects.filter(study=staged.study_id, pk__range=ids))
        staged.delete()
    for study in _hidden_studies():
        yield from _deleting(study.responses.all())
        study.delete()


def _deleting(people: QuerySet[Response]) -> Iterator[None]:
    while ids := list(people.order_by("id").values_list("id", flat=True)[:ROWS_PER_STEP]):
        delete_rows(Response.objects.filter(pk__in=ids))
        yield
