"""Finding the response behind a private link, which every participant request starts with."""

from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from uuid import UUID

from django.db import connection

from surveys.core.route import Route, VersionLayout
from surveys.models import Response, TextSample, Version
from surveys.studies.pictures import with_pictures

# Raw SQL, because building this query through the ORM costs more than the rest of a page.
FIND = """
    SELECT r.id, r.study_id, r.version_id, r.source, r.status, r.order_seed, r.pages_done,
           r.turn AS sequence_number, r.autosaved_by, s.slug, s.state, s.shared_computers,
           s.closed_at_target, s.target_completes,
           r.answers, r.page_seconds, r.page_shown_at, s.closes_at, v.published_at
    FROM surveys_response r
    JOIN surveys_study s ON s.id = r.study_id
    JOIN surveys_version v ON v.id = r.version_id
"""
FIND_BY_TOKEN = FIND + "WHERE r.token = %s"
FIND_BY_LIMITED_TOKEN = FIND + "JOIN surveys_identity i ON i.response_id = r.id WHERE i.token = %s"


@dataclass(frozen=True)
class ResponseSnapshot:
    """A response as it stood when it was read, with what its pages need to know of the study."""

    id: int
    study_id: int
    version_id: int
    source: str
    status: str
    order_seed: int
    pages_done: int
    sequence_number: int  # stored as `Response.turn`
    autosaved_by: int | None
    slug: str
    state: str
    shared_computers: bool
    closed_at_target: bool
    target_completes: int | None
    answers: bytes
    page_seconds: bytes
    page_shown_at: datetime | None
    closes_at: datetime | None
    token: UUID
    is_limited: bool  # found by its limited link, which `token` and `link` then give
    layout: VersionLayout

    @property
    def is_test(self) -> bool:
        return self.source == Response.Source.TEST

    @property
    def link(self) -> str:
        return f"/r/{self.token}/"

    def route(self, answers: bytes | None = None) -> Route:
        return Route(self.layout, self.order_seed, answers or self.answers)

    def has_reached(self, route: Route, page: int) -> bool:
        return page in route.shown and page <= route.furthest(self.pages_done)


def find_response(token: UUID) -> ResponseSnapshot | None:
    with connection.cursor() as cursor:
        for query in (FIND_BY_TOKEN, FIND_BY_LIMITED_TOKEN):
            cursor.execute(query, [token.hex])
            if row := cursor.fetchone():
                break
        else:
            return None
        fields = dict(zip((column[0] for column in cursor.description), row, strict=True))
    for name in ("page_shown_at", "closes_at", "published_at"):
        fields[name] = _aware(fields[name])
    layout = layout_of(fields["version_id"], fields.pop("published_at"))
    if len(fields["answers"]) != len(layout.questions):
        return None  # a test run of a draft that has just been edited
    return ResponseSnapshot(
        **fields, token=token, is_limited=query is FIND_BY_LIMITED_TOKEN, layout=layout
    )


def _aware(moment: datetime | None) -> datetime | None:
    """SQLite hands back UTC times without their zone."""
    return moment if moment is None or moment.tzinfo else moment.replace(tzinfo=UTC)


def layout_of(version_id: int, published_at: datetime | None) -> VersionLayout:
    """A published version never changes, so it is read once; a draft is read afresh."""
    load = _published_layout if published_at else _published_layout.__wrapped__
    return load(version_id, published_at)


@lru_cache(maxsize=64)
def _published_layout(version_id: int, published_at: datetime | None) -> VersionLayout:
    # The time is part of the key because a restored or emptied database uses its ids again.
    version = Version.objects.get(pk=version_id)
    return VersionLayout(with_pictures(version.questionnaire, version.study_id))


def survey_texts(snapshot: ResponseSnapshot) -> dict[int, str]:
    """What was written in the survey itself, by the prompt's position."""
    positions = snapshot.layout.questionnaire.positions
    samples = TextSample.objects.filter(response_id=snapshot.id, number=0)
    return {positions[key]: text for key, text in samples.values_list("question_key", "text")}
