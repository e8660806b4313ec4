"""Adding files to a corpus, indexing them, and removing them."""

import hashlib
import tempfile
from collections.abc import Iterator, Sequence
from datetime import timedelta
from itertools import islice, zip_longest
from typing import IO

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from analysis.core.praise.corpus_reader import CorpusReader
from analysis.core.praise.reading import clean_sentences, index_terms
from analysis.core.praise.settings import checked_name
from analysis.jobs import kinds, runner
from analysis.models import Job
from analysis.models.praise import Corpus, CorpusFile
from analysis.praise import index
from analysis.praise.queries import visible
from surveys.core.errors import InputError
from surveys.core.limits import MAX_UNPACKED_BYTES, MEGABYTE, check_size
from surveys.core.tables.user_file import without_options

# Sentences per transaction, few enough that a participant's answer never waits long.
BATCH = 2000
ARRIVES_WITHIN = timedelta(days=1)
State = CorpusFile.State


def add_files(
    *,
    name: str,
    files: Sequence[tuple[str, IO[bytes]]],
    column: str = "",
    sheet: str = "",
    encoding: str = "",
    user: User | None,
) -> tuple[Corpus, Job | None]:
    """Queue named files for indexing. There is no job if the corpus has them all already."""
    name = checked_name(name)
    reading = {"column": column, "sheet": sheet, "encoding": encoding}
    arrived = [_receive(file_name, content, reading) for file_name, content in files]
    with transaction.atomic():
        corpus = visible(Corpus, user).select_for_update().filter(name=name).first()
        corpus = corpus or Corpus.objects.get_or_create(name=name, owner=user)[0]
        if not kinds.INDEX_CORPUS.jobs(corpus.pk).filter(state__in=Job.ACTIVE).exists():
            _discard(corpus.files.filter(state=State.WAITING))
        for file in arrived:
            if corpus.files.filter(digest=file.digest, encoding=encoding).exists():
                file.delete()
            else:
                file.corpus, file.state = corpus, State.WAITING
                file.save()
        if not corpus.files.filter(state=State.WAITING).exists():
            return corpus, None
        return corpus, runner.enqueue(kinds.INDEX_CORPUS, subject=str(corpus.pk))


def index_files(job: Job) -> None:
    """Index a corpus's waiting files. They become searchable together, or not at all."""
    index.ensure_index()
    waiting = CorpusFile.objects.filter(corpus_id=int(job.subject), state=State.WAITING)
    files = list(waiting.order_by("id"))
    try:
        for place, file in enumerate(files):
            # An interrupted attempt may have left some sentences behind.
            _delete_sentences(job, file)
            for batch, share in _batches(file):
                with transaction.atomic():
                    runner.report(job, (place + share) / len(files), file.name)
                    index.add_sentences(file.pk, batch)
                file.sentence_count += len(batch)
            if not file.sentence_count:
                raise InputError(f"{file.name} holds no sentences.")
    except InputError as error:
        _discard(waiting.filter(pk__in=[file.pk for file in files]))
        raise InputError(f"{error} Nothing was added.") from error
    searched = list(CorpusFile.objects.filter(corpus_id=int(job.subject), state=State.READY))
    replaced = []
    for place, file in enumerate(files):
        for older in [*searched, *files[:place]]:
            if older not in replaced and _is_same_text(file, older):
                file.notes.append(f"It replaced an earlier copy, {older.name}.")
                replaced.append(older)
    with runner.finishing(job):
        for file in files:
            file.state = State.READY
            file.save(update_fields=["state", "sentence_count", "notes"])
        _discard(CorpusFile.objects.filter(pk__in=[one.pk for one in replaced]))
    for file in files:
        _delete_blocks(file)


@transaction.atomic
def delete_corpus(*, corpus: Corpus) -> None:
    runner.cancel(kinds.INDEX_CORPUS.jobs(corpus.pk))
    _discard(corpus.files.all())
    corpus.delete()


@transaction.atomic
def remove_file(*, file: CorpusFile) -> None:
    _discard(CorpusFile.objects.filter(pk=file.pk))


def clear_discarded(job: Job) -> None:
    still_arriving = {"state": State.ARRIVING, "created_at__gt": timezone.now() - ARRIVES_WITHIN}
    for file in CorpusFile.objects.filter(corpus=None).exclude(**still_arriving):
        _delete_sentences(job, file)
        _delete_blocks(file)
        file.delete()


def _receive(name: str, content: IO[bytes], reading: dict[str, str]) -> CorpusFile:
    if content.seekable():
        check_size(name, content.seek(0, 2), MAX_UNPACKED_BYTES)
        content.seek(0)
    file = CorpusFile.objects.create(name=name[-255:], **reading)
    digest = hashlib.sha256((file.column + file.sheet).encode())
    while block := content.read(MEGABYTE):
        digest.update(block)
        file.blocks.create(content=block)
    file.digest = digest.hexdigest()
    return file


def _batches(file: CorpusFile) -> Iterator[tuple[list[tuple[str, str]], float]]:
    reader = CorpusReader(file.name, file.column, file.sheet, file.encoding)
    with tempfile.TemporaryFile() as copy:
        for block_id in list(file.blocks.order_by("id").values_list("id", flat=True)):
            copy.writelines(file.blocks.filter(pk=block_id).values_list("content", flat=True))
        found = (
            (sentence, share)
            for text, share in reader.read(copy)
            for sentence in clean_sentences(text)
        )
        while batch := list(islice(found, BATCH)):
            sentences, shares = zip(*batch, strict=True)
            yield list(zip(sentences, index_terms(sentences), strict=True)), shares[-1]
    file.notes = without_options(reader.notes)


def _is_same_text(file: CorpusFile, other: CorpusFile) -> bool:
    """The same bytes in another encoding, or the same sentences however they were saved."""
    if file.digest == other.digest:
        return True
    if file.sentence_count != other.sentence_count:
        return False
    ours, theirs = (
        one.sentences.order_by("id").values_list("text", flat=True).iterator()
        for one in (file, other)
    )
    return all(mine == same for mine, same in zip_longest(ours, theirs))


def _discard(files: QuerySet[CorpusFile]) -> None:
    if files.update(corpus=None):
        runner.enqueue(kinds.CLEAR_CORPUS, subject="")


def _delete_sentences(job: Job, file: CorpusFile) -> None:
    while file.sentences.exists():
        with transaction.atomic():
            runner.report(job, 0)
            file.sentences.filter(pk__in=file.sentences.values("pk")[:BATCH]).delete()


def _delete_blocks(file: CorpusFile) -> None:
    for block_id in list(file.blocks.values_list("id", flat=True)):
        file.blocks.filter(pk=block_id).delete()
