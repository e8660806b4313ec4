"""Keeping an uploaded file in blocks, so that neither storing nor deleting it stalls SQLite."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from analysis.models.imports import Upload, UploadBlock, UploadFile
from surveys.core.limits import MEGABYTE
from surveys.studies.staging import in_turns

BLOCK_BYTES = MEGABYTE
# A file that is still arriving after this long was left by a crash.
ARRIVES_WITHIN = timedelta(hours=1)


@contextmanager
def storing(content: bytes, *, is_packed: bool = False) -> Iterator[UploadFile]:
    """The file is deleted again unless the block points an upload to it."""
    file = UploadFile.objects.create(is_packed=is_packed, arriving_since=timezone.now())
    try:
        in_turns(_writing(file, content))
        yield file
    finally:
        UploadFile.objects.filter(pk=file.pk).update(arriving_since=None)
        delete_unused()


def content_of(upload: Upload) -> tuple[bytes, bool] | None:
    """The content and whether it is packed. One query, so it is whole or else gone."""
    stored = UploadBlock.objects.filter(file__upload=upload).order_by("id")
    if not (blocks := list(stored.values_list("content", "file__is_packed"))):
        return None
    return b"".join(content for content, _ in blocks), blocks[0][1]


def delete_unused() -> None:
    arriving = {"arriving_since__gt": timezone.now() - ARRIVES_WITHIN}
    if unused := UploadFile.objects.filter(upload=None).exclude(**arriving):
        in_turns(_deleting(unused))


def _writing(file: UploadFile, content: bytes) -> Iterator[None]:
    for start in range(0, len(content), BLOCK_BYTES):
        file.blocks.create(content=content[start : start + BLOCK_BYTES])
        yield


def _deleting(files: QuerySet[UploadFile]) -> Iterator[None]:
    for file in files:
        for pk in list(file.blocks.values_list("pk", flat=True)):
            UploadBlock.objects.filter(pk=pk).delete()
            yield
        file.delete()
