"""The limited link, for someone who comes back with a panel ID alone.

An ID can be guessed, or found in a browser's history. So this link goes on from where the response
stopped, and shows only the answers that were given through it. The pages ahead must still follow
the earlier answers, so it is refused where those are sensitive.
"""

from uuid import UUID, uuid4

from django.db import transaction
from django.db.models import QuerySet

from surveys.core.route import Route
from surveys.core.values import BLANK
from surveys.models import Identity, Response
from surveys.models.prepared import PreparedQuery
from surveys.taking.problems import first_incomplete_page
from surveys.taking.snapshots import TAB_NUMBERS, ResponseSnapshot, find_response


def would_betray(snapshot: ResponseSnapshot) -> bool:
    """Whether the pages that lie ahead could show how a sensitive question was answered.

    One that was passed over counts too, or being let in would show that it was left blank.
    """
    route, questionnaire = snapshot.route(), snapshot.layout.questionnaire
    passed = {position for page in route.pages[: snapshot.pages_done] for position in page}
    deciding = (questionnaire.positions[key] for key in questionnaire.sensitive_branching_keys)
    return any(at in passed or route.flow.value_at(at) != BLANK for at in deciding)


@transaction.atomic
def issue_link(snapshot: ResponseSnapshot) -> UUID | None:
    """Replace any earlier limited link, whose holder may be someone else.

    None if more has been answered since `snapshot` was read.
    """
    # The lock waits for an answer that is being stored, which could not have seen this link.
    unchanged = Response.objects.filter(pk=snapshot.id, turn=snapshot.sequence_number)
    if not unchanged.select_for_update(no_key=True).exists():
        return None
    token = uuid4()
    return token if Identity.objects.filter(response=snapshot.id).update(token=token) else None


def write_may_shut_link(read: ResponseSnapshot) -> bool:
    """A limited link that was made earlier must not follow a sensitive answer given since."""
    return bool(read.layout.questionnaire.sensitive_branching_keys) and not read.is_limited


def shut_link_if_it_would_betray(read: ResponseSnapshot) -> None:
    """Call it after the write. Other answers leave the link open, as its holder may be typing."""
    if _issued_link.first(read.id) and (now := find_response(read.token)) and would_betray(now):
        Identity.objects.filter(response=read.id).update(token=None)


@PreparedQuery
def _issued_link(response_id: int) -> QuerySet[Identity]:
    return Identity.objects.filter(response_id=response_id, token__isnull=False).only("token")


def author_number(snapshot: ResponseSnapshot, page: int) -> int:
    """Stored in `autosaved_by` while all of a page's answers came through this link.

    It lies above the numbers that a form can send.
    """
    return TAB_NUMBERS + (snapshot.token.int + page) % TAB_NUMBERS


def hides_answers(snapshot: ResponseSnapshot, page: int) -> bool:
    return snapshot.is_limited and snapshot.autosaved_by != author_number(snapshot, page)


def may_open(snapshot: ResponseSnapshot, route: Route, page: int) -> bool:
    return (
        not hides_answers(snapshot, page)
        or page == route.furthest(snapshot.pages_done)
        or page == route.skipped_draw(route.furthest(snapshot.pages_done))
        or page == first_incomplete_page(route, snapshot.page_seconds)
    )
