"""How recruitment is going, from database aggregates and a bounded sample of page times."""

import math
from collections import Counter
from dataclasses import dataclass
from statistics import median

from django.db.models import Count

from surveys.core.codes import unpack_seconds
from surveys.core.paging import page_slots, shuffled_positions
from surveys.core.questionnaire import Question
from surveys.models import Response, Study, Version
from surveys.studies import responses
from surveys.taking.admission import holding_places

Source, Status = Response.Source, Response.Status
RECENT_PEOPLE = 500
# Imported people never saw our pages.
SAW_PAGES = (Source.SURVEY, Source.SIMULATED)


@dataclass(frozen=True)
class Page:
    number: int
    questions: tuple[Question, ...]
    reached: int
    stopped: int
    median_seconds: float | None
    is_shuffled: bool

    @property
    def stopped_share(self) -> float | None:
        return self.stopped / self.reached if self.reached else None


@dataclass(frozen=True)
class Progress:
    """The counts are the whole study's; the pages and times are one version's."""

    started: int
    by_status: dict[str, int]
    valid: int
    active: int
    pages: list[Page]
    timed_people: int
    median_minutes: float | None


def progress(study: Study, version: Version | None) -> Progress:
    # Response's index has these columns in this order, so no row is read and nothing is sorted.
    columns = ("status", "included", "source", "version_id", "pages_done")
    groups = responses.counted(study).values_list(*columns).annotate(Count("id")).order_by()
    by_status, valid, finished = dict.fromkeys(Status.values, 0), 0, 0
    stopped_after: Counter[int] = Counter()
    for status, included, source, version_id, pages_done, people in groups:
        by_status[status] += people
        valid += people * (included and source != Source.SIMULATED)
        if version and version_id == version.pk and source in SAW_PAGES:
            if status == Status.COMPLETE:
                finished += people
            elif status == Status.PARTIAL:
                stopped_after[pages_done] += people

    recent = _recent(version) if version and (finished or stopped_after) else []
    times = [unpack_seconds(bytes(packed)) for _, packed in recent]
    totals = [
        sum(filter(math.isfinite, seconds))
        for (status, _), seconds in zip(recent, times, strict=True)
        if status == Status.COMPLETE and seconds
    ]
    return Progress(
        started=sum(by_status.values()),
        by_status=by_status,
        valid=valid,
        active=holding_places(study).count(),
        pages=_pages(version, finished, stopped_after, times) if version and recent else [],
        timed_people=len(recent),
        median_minutes=median(totals) / 60 if totals else None,
    )


def _recent(version: Version) -> list[tuple[str, bytes | memoryview]]:
    people = Response.objects.filter(version=version, source__in=SAW_PAGES)
    people = people.filter(status__in=(Status.COMPLETE, Status.PARTIAL))
    return list(people.order_by("-id").values_list("status", "page_seconds")[:RECENT_PEOPLE])


def _pages(
    version: Version, finished: int, stopped_after: Counter[int], times: list[tuple[float, ...]]
) -> list[Page]:
    questionnaire, pages = version.questionnaire, []
    shuffled = set(shuffled_positions(questionnaire))
    reached = finished + stopped_after.total()
    for index, slots in enumerate(page_slots(questionnaire)):
        seconds = [one[index] for one in times if index < len(one) and math.isfinite(one[index])]
        questions = questionnaire.questions[slots.start : slots.stop]
        typical = median(seconds) if seconds else None
        is_shuffled = slots.start in shuffled
        pages.append(
            Page(index + 1, questions, reached, stopped_after[index], typical, is_shuffled)
        )
        reached -= stopped_after[index]
    return pages
