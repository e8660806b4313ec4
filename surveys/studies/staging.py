"""Adding or deleting very many people on SQLite, where one writer makes all others wait.

The rows are written in short turns, out of sight: in a hidden study, or under IDs that
`Response.in_sight` skips. One last transaction shows them all. Whatever is still out of sight
when nobody holds the lock was discarded, or left by a failure, and is deleted.
"""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic, sleep

from django.conf import settings
from django.db import IntegrityError, connection, transaction
from django.db.models import QuerySet
from filelock import FileLock, Timeout

from surveys.core.errors import InputError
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


def stalls_others(people: int) -> bool:
    return people >= MANY_PEOPLE and connection.vendor == "sqlite"


def needs_turns(people: int) -> bool:
    return stalls_others(people) and _can_take_turns()


def steps_through(count: int) -> Iterator[slice]:
    return (slice(start, start + ROWS_PER_STEP) for start in range(0, count, ROWS_PER_STEP))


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
    try:
        study.save(update_fields=["slug"])
    except IntegrityError:
        raise InputError(f"The name {slug!r} has just been taken. Choose another.") from None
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


def awaits_clearing() -> bool:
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


def clear_leftovers_of(study: Study) -> None:
    """Call before adding people, whom leftovers would hide or whose IDs they would hold."""
    if study.staged_imports.exists() or _discarding_studies().contains(study):
        clear_leftovers()


def deleting(rows: QuerySet) -> Iterator[None]:
    """Steps for `in_turns`. In any order, as each step would otherwise sort all that is left."""
    while keys := list(rows.values_list("pk", flat=True)[:ROWS_PER_STEP]):
        delete_rows(rows.model.objects.filter(pk__in=keys))
        yield


def _lock() -> FileLock:
    return FileLock(settings.DATA_DIR / "staging.lock")


def _has_leftovers() -> bool:
    return any(
        rows.exists() for rows in (StagedImport.objects, _hidden_studies(), _discarding_studies())
    )


def _can_take_turns() -> bool:
    return connection.vendor == "sqlite" and not connection.in_atomic_block


def _hidden_studies() -> QuerySet[Study]:
    return Study._base_manager.filter(slug__startswith=HIDDEN_PREFIX)


def _discarding_studies() -> QuerySet[Study]:
    return Study.objects.filter(discards_simulated=True)


def _delete_leftovers() -> None:
    if _has_leftovers():
        in_turns(_deleting_leftovers())
        transaction.on_commit(flush_erased)


def _deleting_leftovers() -> Iterator[None]:
    for staged in StagedImport.objects.all():
        people = Response.objects.filter(pk__range=(staged.first_id, staged.last_id))
        # Copying or rebuilding the table ends the reservation, so participants may lie in between.
        yield from deleting(people.filter(study=staged.study_id, token=None))
        staged.delete()
    for study in _discarding_studies():
        yield from deleting(study.responses.filter(source=Response.Source.SIMULATED))
        Study.objects.filter(pk=study.pk).update(discards_simulated=False)
    for study in _hidden_studies():
        yield from deleting(study.responses.all())
        study.delete()
