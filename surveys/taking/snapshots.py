"""Finding the response behind a private link, which every participant request starts with."""

import math
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from uuid import UUID

from django.db import connection
from django.db.models import TextField
from django.db.models.functions import Cast
from django.utils import timezone
from django.utils.functional import cached_property

from surveys.core.codes import unpack_seconds
from surveys.core.panels import PANEL_PARAMETERS, PLATFORMS
from surveys.core.questionnaire import Questionnaire
from surveys.core.route import Route, VersionLayout, route_for
from surveys.models import Identity, Picture, Response, Version
from surveys.models.studies import HIDDEN_PREFIX
from surveys.studies.pictures import with_pictures

# Each page that is shown draws a number below this, by which its autosaves are known.
TAB_NUMBERS = 2**30

# Raw SQL, because building this query through the ORM costs more than the rest of a page.
# From the second line on, the columns are in the order of `ResponseSnapshot`'s fields.
FIND = """
    SELECT v.published_at, v.id, r.page_shown_at, s.closes_at,
           r.id, r.study_id, r.source, r.status, r.order_seed, r.pages_done,
           r.turn, r.autosaved_by, s.slug, s.state, s.shared_computers,
           s.closed_at_target, s.target_completes, r.not_shown, r.bot_signs,
           r.answers, r.page_seconds
    FROM surveys_response r
    JOIN surveys_study s ON s.id = r.study_id
    JOIN surveys_version v ON v.id = r.version_id
"""
FIND_BY_TOKEN = FIND + "WHERE r.token = %s"
FIND_BY_LIMITED_TOKEN = FIND + "JOIN surveys_identity i ON i.response_id = r.id WHERE i.token = %s"
FIND_TEXTS = (
    "SELECT question_key, text FROM surveys_textsample WHERE response_id = %s AND number = 0"
)


# Never changed, but not frozen, as that makes it dearer to build.
@dataclass
class ResponseSnapshot:
    """A response as it stood when it was read, with what its pages need to know of the study."""

    token: UUID
    is_limited: bool  # found by its limited link, which `token` and `link` then give
    layout: VersionLayout
    version_id: int
    page_shown_at: datetime | None
    closes_at: datetime | None
    id: int
    study_id: int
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
    not_shown: bytes
    bot_signs: int
    answers: bytes
    page_seconds: bytes

    @property
    def is_test(self) -> bool:
        return self.source == Response.Source.TEST

    @property
    def link(self) -> str:
        return f"/r/{self.token}/"

    @cached_property
    def texts(self) -> dict[int, str]:
        """What was written in the survey itself, or came in the link, by position."""
        return _survey_texts(self) | _panel_parameters(self) if self.layout.text_positions else {}

    def route(self) -> Route:
        return route_for(self.layout, self.order_seed, self.answers, self.texts)

    def seconds_so_far(self, route: Route, page: int) -> float | None:
        """Since the page was first shown. None once it has been submitted."""
        if route.seconds_on(page, unpack_seconds(self.page_seconds)) is not None:
            return None
        shown_at = self.page_shown_at
        return max((timezone.now() - shown_at).total_seconds(), 0) if shown_at else None

    def seconds_to_wait(self, route: Route, page: int) -> int:
        if not (least := route.least_seconds(page)):
            return 0
        so_far = self.seconds_so_far(route, page)
        return 0 if so_far is None else max(math.ceil(least - so_far), 0)

    def seconds_until_turn(self, route: Route, page: int) -> int:
        """0 if the page does not turn by itself, as when someone has gone back to it."""
        most = route.most_seconds(page)
        if not most or (so_far := self.seconds_so_far(route, page)) is None:
            return 0
        return max(math.ceil(most - so_far), self.seconds_to_wait(route, page), 1)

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
    published_at, version_id, shown_at, closes_at, *stored = row
    layout, is_limited = layout_of(version_id, _aware(published_at)), query is not FIND_BY_TOKEN
    snapshot = ResponseSnapshot(
        token, is_limited, layout, version_id, _aware(shown_at), _aware(closes_at), *stored
    )
    if snapshot.slug.startswith(HIDDEN_PREFIX):
        return None  # Its study has been deleted, and its rows are going in turns.
    # A test run of a draft that has just been edited no longer fits it.
    return snapshot if len(snapshot.answers) == layout.questionnaire.answer_bytes else None


def _aware(moment: datetime | None) -> datetime | None:
    """SQLite hands back UTC times without their zone."""
    return moment if moment is None or moment.tzinfo else moment.replace(tzinfo=UTC)


def layout_of(version_id: int, published_at: datetime | None) -> VersionLayout:
    """A published version never changes, so it is read once. A draft is, after each edit."""
    if published_at:
        return _published_layout(version_id, published_at)
    as_text = Version.objects.values_list("study_id", Cast("definition", TextField()))
    study_id, definition = as_text.get(pk=version_id)
    pictures = Picture.objects.filter(study=study_id).order_by("id").values_list("key", "alt")
    return _draft_layout(study_id, definition, tuple(pictures))


@lru_cache(maxsize=64)
def _published_layout(version_id: int, published_at: datetime) -> VersionLayout:
    # The time is part of the key because a restored or emptied database uses its ids again.
    version = Version.objects.get(pk=version_id)
    return VersionLayout(with_pictures(version.questionnaire, version.study_id))


@lru_cache(maxsize=8)
def _draft_layout(study_id: int, definition: str, pictures: tuple[object, ...]) -> VersionLayout:
    """`pictures` only tells the cache when one has been added, replaced or deleted."""
    return VersionLayout(with_pictures(Questionnaire.model_validate_json(definition), study_id))


def _survey_texts(snapshot: ResponseSnapshot) -> dict[int, str]:
    positions = snapshot.layout.questionnaire.positions
    with connection.cursor() as cursor:
        cursor.execute(FIND_TEXTS, [snapshot.id])
        stored = cursor.fetchall()
    return {positions[key]: text for key, text in stored if key in positions}


def _panel_parameters(snapshot: ResponseSnapshot) -> dict[int, str]:
    """Declared parameters that hold a panel's IDs. These are stored with the identity alone."""
    names = {snapshot.layout.questions[at].key: at for at in snapshot.layout.parameters}
    if PANEL_PARAMETERS.isdisjoint(names):
        return {}
    if not (identity := Identity.objects.filter(response_id=snapshot.id).first()):
        return {}
    id_names = (platform.parameters[0] for platform in PLATFORMS.values())
    values = dict.fromkeys(id_names, identity.external_id) | identity.details
    return {position: values[name] for name, position in names.items() if name in values}
