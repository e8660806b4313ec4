"""The limited link, for someone who comes back with a panel ID alone.

An ID can be guessed, or found in a browser's history. So this link goes on from where the response
stopped, and shows only the answers that were given through it. The pages ahead must still follow
the earlier answers, so it is refused where those are sensitive.
"""

from uuid import UUID, uuid4

from surveys.core.route import Route
from surveys.core.values import BLANK
from surveys.models import Identity
from surveys.taking.answering import TAB_NUMBERS
from surveys.taking.problems import first_incomplete_page
from surveys.taking.snapshots import ResponseSnapshot


def would_betray(snapshot: ResponseSnapshot) -> bool:
    """Whether the pages that lie ahead could show how a sensitive question was answered.

    One that was passed over counts too, or being let in would show that it was left blank.
    """
    route, questionnaire = snapshot.route(), snapshot.layout.questionnaire
    passed = {position for page in route.pages[: snapshot.pages_done] for position in page}
    deciding = (questionnaire.positions[key] for key in questionnaire.sensitive_branching_keys)
    return any(at in passed or route.flow.value_at(at) != BLANK for at in deciding)


def issue_link(snapshot: ResponseSnapshot) -> UUID | None:
    """Replace any earlier limited link, whose holder may be someone else.

    None if more has been answered since `snapshot` was read.
    """
    unchanged = Identity.objects.filter(
        response=snapshot.id, response__turn=snapshot.sequence_number
    )
    token = uuid4()
    return token if unchanged.update(token=token) else None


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
