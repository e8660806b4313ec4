"""What was erased, kept outside the database so that a restore can find it.

Each erasure leaves an empty file, named by its kind, time, row number and a hash. So marks hold
nothing about anyone, are never half written, and are merged by copying.
"""

import hashlib
import logging
import os
import re
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum
from pathlib import Path

from django.conf import settings
from django.contrib.auth.models import User
from django.utils import timezone

from surveys.models import Response, Study

logger = logging.getLogger(__name__)
Erased = Response | Study | User
FOLDER_NAME = "erasures"
TIME_FORMAT = "%Y%m%dT%H%M%S.%f"


class Kind(StrEnum):
    RESPONSE = "response"
    IDS = "ids"
    TEXTS = "texts"
    STUDY = "study"
    ACCOUNT = "account"


NAME = re.compile(rf"({'|'.join(Kind)})-(\d{{8}}T\d{{6}}\.\d{{6}})-(\d+)-([0-9a-f]+)")


@dataclass(frozen=True)
class Mark:
    kind: Kind
    at: datetime
    pk: int
    digest: str

    def is_of(self, row: Erased) -> bool:
        """Another database, or one restored from an earlier backup, reuses row numbers."""
        return self.digest == _digest_of(row)


def folder() -> Path:
    return settings.DATA_DIR / FOLDER_NAME


def leave(kind: Kind, row: Erased) -> None:
    """Call before the erasure commits, so that no crash can come between the two."""
    try:
        folder().mkdir(mode=0o700, exist_ok=True)
        (folder() / f"{kind}-{timezone.now():{TIME_FORMAT}}-{row.pk}-{_digest_of(row)}").touch()
        directory = os.open(folder(), os.O_RDONLY)
        try:
            os.fsync(directory)
        finally:
            os.close(directory)
    except OSError as error:
        # The erasure itself matters more.
        logger.error("A restore will not know of an erasure: %s.", error.strerror)


def known() -> list[Mark]:
    """Oldest first."""
    names = (NAME.fullmatch(path.name) for path in folder().glob("*"))
    marks = [
        Mark(Kind(kind), datetime.strptime(at, TIME_FORMAT).replace(tzinfo=UTC), int(pk), digest)
        for kind, at, pk, digest in (name.groups() for name in names if name)
    ]
    return sorted(marks, key=lambda mark: mark.at)


def _digest_of(row: Erased) -> str:
    if isinstance(row, Response):
        origin = f"{row.study.created_at.timestamp()} {row.token}"
    else:
        origin = str((row.created_at if isinstance(row, Study) else row.date_joined).timestamp())
    return hashlib.sha256(origin.encode()).hexdigest()[:24]
