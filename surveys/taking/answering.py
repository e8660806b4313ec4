"""Storing a page's answers.

A write goes through only if the response is still as it was read, so an autosave, a second tab
and a withdrawal cannot undo one another, and most pages need no lock.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from django.db import connection, transaction
from django.utils import timezone

from surveys.core.codes import pack_seconds, unpack_seconds, with_answers
from surveys.core.route import Route
from surveys.models import Response, TextSample
from surveys.studies.inclusion import mark_complete
from surveys.studies.queries import as_scored
from surveys.studies.revisions import mark_changed
from surveys.taking.snapshots import ResponseSnapshot, survey_texts

# Each page that is shown draws a number below this, by which its autosaves are known.
TAB_NUMBERS = 2**30

# Raw SQL for speed, like `snapshots.FIND_BY_TOKEN`.
UPDATE_IF_UNCHANGED = """
    UPDATE surveys_response
    SET answers = %s, page_seconds = %s, pages_done = %s, turn = %s, autosaved_by = %s,
        page_shown_at = %s
    WHERE id = %s AND status = 'partial' AND turn = %s AND answers = %s
"""


class WriteConflict(Exception):
    """Another request changed the response first. Nothing was stored: read it and try again."""


@dataclass(frozen=True)
class PageAnswers:
    """Valid answers, by position. A blank text removes the stored one."""

    codes: Mapping[int, int] = field(default_factory=dict)
    texts: Mapping[int, str] = field(default_factory=dict)


def save_draft(
    *, snapshot: ResponseSnapshot, page_answers: PageAnswers, author: int | None
) -> None:
    """Store the answers to an unfinished page. Every open page but `author` goes out of date."""
    saved = replace(
        snapshot,
        answers=with_answers(snapshot.answers, page_answers.codes),
        sequence_number=snapshot.sequence_number + 1,
        autosaved_by=author,
    )
    _store(snapshot, saved, page_answers.texts)


def submit_page(*, snapshot: ResponseSnapshot, page: int, page_answers: PageAnswers) -> int | None:
    """Store a complete page and return the next one, or None if the response has ended."""
    route = snapshot.route(with_answers(snapshot.answers, page_answers.codes))
    texts = {
        **page_answers.texts,
        **dict.fromkeys(route.hidden & snapshot.layout.text_positions, ""),
    }
    saved = replace(
        snapshot,
        answers=route.shown_answers(),
        page_seconds=_with_page_time(page, snapshot),
        sequence_number=snapshot.sequence_number + 1,
        autosaved_by=None,
    )
    if route.screens_out(page):
        _end(snapshot, replace(saved, pages_done=page + 1), texts, screened_out=True)
        return None
    following = route.after(page)
    if following is None:
        following = first_incomplete_page(snapshot, route, texts)
    if following is None:
        _end(snapshot, replace(saved, pages_done=len(route.pages)), texts)
        return None
    if following > snapshot.pages_done:
        # The redirect shows the page at once, so its clock starts here and a GET writes nothing.
        saved = replace(saved, pages_done=following, page_shown_at=timezone.now())
    _store(snapshot, saved, texts)
    return following


def _with_page_time(page: int, snapshot: ResponseSnapshot) -> bytes:
    """A page is timed from first shown to first submitted; corrections leave that alone."""
    seconds = list(unpack_seconds(snapshot.page_seconds))
    if page < max(snapshot.pages_done, len(seconds)) or not snapshot.page_shown_at:
        return snapshot.page_seconds
    taken = max((timezone.now() - snapshot.page_shown_at).total_seconds(), 0)
    return pack_seconds([*seconds, *[math.nan] * (page - len(seconds)), taken])


def first_incomplete_page(
    snapshot: ResponseSnapshot, route: Route, texts: Mapping[int, str]
) -> int | None:
    """Changing an earlier answer can bring up a question on a page that was already passed."""
    if snapshot.layout.text_positions - texts.keys():
        texts = {**survey_texts(snapshot), **texts}
    written = {position for position, text in texts.items() if text}
    incomplete = (
        page
        for page in route.shown
        # A screening-out answer that was only autosaved takes effect on submitting its page.
        if route.missing(page, written) or route.screens_out(page)
    )
    return next(incomplete, None)


def _store(read: ResponseSnapshot, saved: ResponseSnapshot, texts: Mapping[int, str]) -> None:
    if not texts:
        _update(read, saved)
        return
    with transaction.atomic():
        _update(read, saved)
        _store_texts(read, texts)


def _update(read: ResponseSnapshot, saved: ResponseSnapshot) -> None:
    shown_at = connection.ops.adapt_datetimefield_value(saved.page_shown_at)
    progress = (saved.pages_done, saved.sequence_number, saved.autosaved_by, shown_at)
    values = (saved.answers, saved.page_seconds, *progress)
    with connection.cursor() as cursor:
        cursor.execute(UPDATE_IF_UNCHANGED, (*values, read.id, read.sequence_number, read.answers))
        if not cursor.rowcount:
            raise WriteConflict


def _store_texts(snapshot: ResponseSnapshot, texts: Mapping[int, str]) -> None:
    by_key = {snapshot.layout.questions[position].key: text for position, text in texts.items()}
    if blank := [key for key, text in by_key.items() if not text]:
        TextSample.objects.filter(response_id=snapshot.id, question_key__in=blank).delete()
    TextSample.objects.bulk_create(
        [
            TextSample(response_id=snapshot.id, question_key=key, text=text)
            for key, text in by_key.items()
            if text
        ],
        update_conflicts=True,
        unique_fields=["response", "question_key", "number"],
        update_fields=["text", "written_at"],
    )


@transaction.atomic
def _end(
    read: ResponseSnapshot,
    saved: ResponseSnapshot,
    texts: Mapping[int, str],
    *,
    screened_out: bool = False,
) -> None:
    # First, so that the study's row is locked and its rules cannot change before the commit.
    if not read.is_test:
        mark_changed(read.study_id)
    unchanged = Response.objects.filter(
        pk=read.id, status=Response.Status.PARTIAL, turn=read.sequence_number, answers=read.answers
    )
    response = unchanged.select_related("study").select_for_update(of=["self"]).first()
    if response is None:
        raise WriteConflict
    response.answers, response.page_seconds = saved.answers, saved.page_seconds
    response.pages_done, response.turn = saved.pages_done, saved.sequence_number
    response.page_shown_at = response.autosaved_by = None
    response.finished_at = timezone.now()
    if screened_out:
        response.status = Response.Status.SCREENED_OUT
    else:
        questionnaire = as_scored(response.study, read.layout.questionnaire)
        mark_complete(response, study=response.study, questionnaire=questionnaire)
    response.save()
    _store_texts(read, texts)
