"""How recruitment is going, from database aggregates and a bounded sample of page times."""

import math
from collections import Counter
from dataclasses import dataclass
from statistics import median

from django.db.models import Count

from surveys.core.codes import unpack_seconds
from surveys.core.paging import page_slots, shuffled_positions
from surveys.core.plain import plain_text
from surveys.core.questionnaire import Questionnaire
from surveys.core.route import VersionLayout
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
    # Its first question, or else its section's title if they are shuffled.
    name: str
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
    # People take different routes, so pages are counted among the timed people only.
    has_routes: bool
    # The pages that someone reached can tell how they answered.
    has_branches: bool

    @property
    def most_reached(self) -> int:
        return max((page.reached for page in self.pages), default=0)


@dataclass(frozen=True)
class Starter:
    status: str
    order_seed: int
    pages_done: int
    # By the page's place in `page_slots`, for those that they have sent.
    seconds: dict[int, float]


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
    totals = [
        sum(one.seconds.values()) for one in recent if one.status == Status.COMPLETE and one.seconds
    ]
    pages, has_routes, has_branches = [], False, False
    if version and recent:
        asked = version.questionnaire
        has_routes = bool(asked.sections and (asked.has_flow or asked.randomisers))
        has_branches = has_routes and not asked.deciding_keys <= asked.impersonal_keys
        counts = (
            _along_routes(asked, recent) if has_routes else _in_line(asked, finished, stopped_after)
        )
        pages = _pages(asked, *counts, recent)
    return Progress(
        started=sum(by_status.values()),
        by_status=by_status,
        valid=valid,
        active=holding_places(study).count(),
        pages=pages,
        has_routes=has_routes,
        has_branches=has_branches,
        timed_people=len(recent),
        median_minutes=median(totals) / 60 if totals else None,
    )


def _recent(version: Version) -> list[Starter]:
    people = Response.objects.filter(version=version, source__in=SAW_PAGES)
    people = people.filter(status__in=(Status.COMPLETE, Status.PARTIAL)).order_by("-id")
    rows = people.values_list("status", "order_seed", "pages_done", "page_seconds")[:RECENT_PEOPLE]
    return [
        Starter(status, seed, done, _timed(bytes(packed))) for status, seed, done, packed in rows
    ]


def _timed(packed: bytes) -> dict[int, float]:
    return {
        page: taken for page, taken in enumerate(unpack_seconds(packed)) if math.isfinite(taken)
    }


def _in_line(
    questionnaire: Questionnaire, finished: int, stopped_after: Counter[int]
) -> tuple[Counter[int], Counter[int]]:
    """How many reached each page, and stopped on it, where all get the same pages."""
    reached, left = Counter[int](), finished + stopped_after.total()
    for page in range(len(page_slots(questionnaire))):
        reached[page], left = left, left - stopped_after[page]
    return reached, stopped_after


def _along_routes(
    questionnaire: Questionnaire, people: list[Starter]
) -> tuple[Counter[int], Counter[int]]:
    """The same, from the pages that each person sent and the one that they are on."""
    layout, reached, stopped = VersionLayout(questionnaire), Counter[int](), Counter[int]()
    for person in people:
        current = []
        if person.status == Status.PARTIAL:
            sections = layout.tree.sections(person.order_seed)
            order = [page for node, _ in sections for page, _ in layout.pages[node]]
            current = order[person.pages_done : person.pages_done + 1]
        reached.update({*person.seconds, *current})
        stopped.update(current)
    return reached, stopped


def _pages(
    questionnaire: Questionnaire,
    reached: Counter[int],
    stopped: Counter[int],
    recent: list[Starter],
) -> list[Page]:
    shuffled, pages = set(shuffled_positions(questionnaire)), []
    titles = {one.key: one.title or one.key for one in questionnaire.sections}
    branches = {one.key for one in questionnaire.sections if one.show_if}
    for index, slots in enumerate(page_slots(questionnaire)):
        seconds = [one.seconds[index] for one in recent if index in one.seconds]
        first, is_shuffled = questionnaire.questions[slots.start], slots.start in shuffled
        group = questionnaire.group_of(first)
        wording = group.text if group and group.text else first.text
        name = titles.get(first.section, "") if is_shuffled else wording
        if first.section in branches and not is_shuffled:
            # The versions of a vignette begin with the same words.
            name = f"{first.section}: {name}"
        typical = median(seconds) if seconds else None
        plain = plain_text(name, questionnaire.markdown)
        pages.append(Page(index + 1, plain, reached[index], stopped[index], typical, is_shuffled))
    return pages
