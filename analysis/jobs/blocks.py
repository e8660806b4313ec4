"""Keeping a job's large input in blocks, so that neither storing nor deleting it stalls SQLite."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any, TypeVar

from django.db.models import QuerySet
from django.utils import timezone

from analysis.models.imports import UploadFile
from analysis.models.text import StoredTexts
from surveys.core.limits import MEGABYTE
from surveys.studies.staging import in_turns

File = TypeVar("File", UploadFile, StoredTexts)
BLOCK_BYTES = MEGABYTE
# A file that is still arriving after this long was left by a crash.
ARRIVES_WITHIN = timedelta(hours=1)


@contextmanager
def storing(model: type[File], content: bytes, **fields: Any) -> Iterator[File]:
    """The file is deleted again unless the block points something to it."""
    file = model.objects.create(arriving_since=timezone.now(), **fields)
    try:
        in_turns(_writing(file, content))
        yield file
    finally:
        model.objects.filter(pk=file.pk).update(arriving_since=None)
        delete_unused()


def delete_unused() -> None:
    arriving = {"arriving_since__gt": timezone.now() - ARRIVES_WITHIN}
    for files in (
        UploadFile.objects.filter(upload=None),
        StoredTexts.objects.filter(model=None, batch=None),
    ):
        if unused := files.exclude(**arriving):
            in_turns(_deleting(unused))


def _writing(file: UploadFile | StoredTexts, content: bytes) -> Iterator[None]:
    for start in range(0, len(content), BLOCK_BYTES):
        file.blocks.create(content=content[start : start + BLOCK_BYTES])
        yield


def _deleting(files: QuerySet[Any]) -> Iterator[None]:
    for file in files:
        for pk in list(file.blocks.values_list("pk", flat=True)):
            file.blocks.filter(pk=pk).delete()
            yield
        file.delete()
