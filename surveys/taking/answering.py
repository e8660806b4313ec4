"""Storing a page's answers.

A write goes through only if the response is still as it was read, so an autosave, a second tab
and a withdrawal cannot undo one another, and most pages need no lock.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from django.db import connection, transaction
from django.db.models import QuerySet
from django.utils import timezone

from surveys.core.codes import pack_seconds, unpack_seconds
from surveys.core.route import Route
from surveys.core.sections import Ending
from surveys.core.values import Value, with_values
from surveys.models import Response, TextSample
from surveys.models.prepared import PreparedQuery
from surveys.studies.inclusion import mark_complete
from surveys.studies.queries import current_scoring
from surveys.studies.revisions import mark_changed
from surveys.taking import limited
from surveys.taking.assigning import with_assignments
from surveys.taking.problems import first_incomplete_page
from surveys.taking.snapshots import ResponseSnapshot

BEFORE_THE_FIRST_PAGE = -1

# Raw SQL for speed, like `snapshots.FIND_BY_TOKEN`.
UPDATE_IF_UNCHANGED = """
    UPDATE surveys_response SET {}
    WHERE id = %s AND status = 'partial' AND turn = %s AND answers = %s
"""

# New values for a response, by the names of its columns.
Columns = dict[str, Any]


class WriteConflict(Exception):
    """Another request changed the response first. Nothing was stored: read it and try again."""


@dataclass(frozen=True)
class PageAnswers:
    """Answers that can be stored, by position. A blank one removes what is stored."""

    values: Mapping[int, Value] = field(default_factory=dict)
    bot_signs: int = 0


def save_draft(
    *, snapshot: ResponseSnapshot, page_answers: PageAnswers, author: int | None
) -> None:
    """Store the answers to an unfinished page. Every open page but `author` goes out of date."""
    layout, values = snapshot.layout, page_answers.values
    # None of these is indexed, so the database writes one page.
    columns = {
        "answers": with_values(layout.questionnaire, snapshot.answers, values),
        "bot_signs": snapshot.bot_signs | page_answers.bot_signs,
        "turn": snapshot.sequence_number + 1,
        "autosaved_by": author,
    }
    texts = {at: values[at].text for at in layout.text_positions & values.keys()}
    _store(snapshot, columns, _new_texts(snapshot, texts))


def begin(*, snapshot: ResponseSnapshot, values: Mapping[int, Value]) -> None:
    """Store what came with the link, and go to the first page, or to the end if there is none."""
    _go_on(snapshot, {}, snapshot.route().with_values(values), BEFORE_THE_FIRST_PAGE)


def submit_page(
    *, snapshot: ResponseSnapshot, route: Route, page: int, bot_signs: int
) -> int | None:
    """Store a complete page and return the next one, or None if the response has ended.

    `route` holds the page's answers.
    """
    columns: Columns = {
        "page_seconds": _with_page_time(snapshot, route, page),
        "bot_signs": snapshot.bot_signs | bot_signs,
        "turn": snapshot.sequence_number + 1,
        "autosaved_by": None,
    }
    if route.screens_out(page):
        _end(snapshot, columns | {"pages_done": page + 1}, route, screened_out=True)
        return None
    return _go_on(snapshot, columns, route, page)


def _go_on(read: ResponseSnapshot, columns: Columns, route: Route, page: int) -> int | None:
    if route.due_assignment(page) is not None:
        with transaction.atomic():
            return _go_on(read, columns, with_assignments(read, route, page), page)
    following, page_seconds = route.after(page), columns.get("page_seconds", read.page_seconds)
    if following is None:
        following = first_incomplete_page(route, page_seconds)
    if following is None:
        screened_out = bool(route.flow.ending and route.flow.ending.ends is Ending.SCREENED_OUT)
        pages_done = page + 1 if screened_out else len(route.pages)
        _end(read, columns | {"pages_done": pages_done}, route, screened_out=screened_out)
        return None
    is_unseen = route.seconds_on(following, unpack_seconds(page_seconds)) is None
    is_on_the_clock = following == read.pages_done and page_seconds == read.page_seconds
    columns = columns | {"answers": route.answers_so_far(), "not_shown": route.not_shown()}
    if following > read.pages_done or (is_unseen and not (is_on_the_clock and read.page_shown_at)):
        # The redirect shows the page at once, so its clock starts here and a GET writes nothing.
        columns["pages_done"] = max(following, read.pages_done)
        columns["page_shown_at"] = connection.ops.adapt_datetimefield_value(timezone.now())
    # A box stays on its page while its option is not chosen, and so does its text.
    on_pages = {position for shown in route.pages for position in shown} if route.hidden else set()
    _store(read, columns, _changed_texts(read, route, erased=route.hidden - on_pages))
    return following


def _with_page_time(snapshot: ResponseSnapshot, route: Route, page: int) -> bytes:
    """A page is timed from first shown to first submitted; corrections leave that alone."""
    if (taken := snapshot.seconds_so_far(route, page)) is None:
        return snapshot.page_seconds
    seconds, page_id = list(unpack_seconds(snapshot.page_seconds)), route.page_ids[page]
    seconds += [math.nan] * (page_id + 1 - len(seconds))
    seconds[page_id] = taken
    return pack_seconds(seconds)


def _changed_texts(read: ResponseSnapshot, route: Route, erased: set[int]) -> dict[int, str]:
    """Link parameters are kept wherever the flow leads."""
    blanks = dict.fromkeys(erased.difference(read.layout.parameters), "")
    return _new_texts(read, {**route.flow.texts, **blanks})


def _new_texts(read: ResponseSnapshot, texts: Mapping[int, str]) -> dict[int, str]:
    return {
        position: text for position, text in texts.items() if text != read.texts.get(position, "")
    }


def _store(read: ResponseSnapshot, columns: Columns, texts: Mapping[int, str]) -> None:
    if not (texts or limited.write_may_shut_link(read)):
        _update(read, columns)
        return
    with transaction.atomic():
        _update(read, columns)
        _store_beside(read, texts)


def _store_beside(read: ResponseSnapshot, texts: Mapping[int, str]) -> None:
    """What other tables hold. Call it in the transaction that changes the response."""
    if texts:
        _store_texts(read, texts)
    if limited.write_may_shut_link(read):
        limited.shut_link_if_it_would_betray(read)


def _update(read: ResponseSnapshot, columns: Columns) -> None:
    statement = UPDATE_IF_UNCHANGED.format(", ".join([f"{name} = %s" for name in columns]))
    with connection.cursor() as cursor:
        cursor.execute(statement, (*columns.values(), read.id, read.sequence_number, read.answers))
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


@PreparedQuery
def _locked_at_turn(response_id: int, turn: int) -> QuerySet[Response]:
    partial = Response.objects.filter(pk=response_id, status=Response.Status.PARTIAL, turn=turn)
    return partial.select_related("study").select_for_update(of=["self"])


@transaction.atomic
def _end(read: ResponseSnapshot, columns: Columns, route: Route, *, screened_out: bool) -> None:
    # First, so that the study's row is locked and its rules cannot change before the commit.
    if not read.is_test:
        mark_changed(read.study_id)
    response = _locked_at_turn.first(read.id, read.sequence_number)
    if response is None or bytes(response.answers) != read.answers:
        raise WriteConflict
    for name, value in columns.items():
        setattr(response, name, value)
    response.answers, response.not_shown = route.shown_answers(), route.not_shown()
    response.page_shown_at = response.autosaved_by = None
    response.finished_at = timezone.now()
    if screened_out:
        response.status = Response.Status.SCREENED_OUT
    else:
        questionnaire = read.layout.scored(current_scoring(response.study))
        mark_complete(response, study=response.study, questionnaire=questionnaire)
    response.save()
    _store_beside(read, _changed_texts(read, route, erased=route.hidden))
