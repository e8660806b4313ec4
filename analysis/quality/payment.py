"""The payment list for a recruitment panel: its totals, its rows and its audited export.

Payment is decided apart from exclusion. Only failed attention checks or extreme speed are grounds
to reject someone, so most people who are excluded from the analysis are still paid.
"""

from typing import Any, NamedTuple

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from analysis.quality.screening import load_screened
from surveys.core.careless.payment import rejection_grounds
from surveys.models import Identity, Response, Study
from surveys.studies import audit, responses

APPROVE, MAY_REJECT = "approve", "may reject"
PROLIFIC_ID = r"^[0-9a-f]{24}$"


class Payment(NamedTuple):
    participant_id: str
    # APPROVE, MAY_REJECT, or the status of someone who did not finish.
    decision: str
    grounds: str
    analysed: bool


def panel_identities(study: Study) -> QuerySet[Identity]:
    """IDs that came through a panel's link, and imported ones that have the form of Prolific's."""
    arrived = ~Q(response__source=Response.Source.IMPORTED)
    return responses.identities(study).filter(arrived | Q(external_id__regex=PROLIFIC_ID))


def summarise_payment(study: Study) -> dict[str, Any]:
    """How many of those who finished to approve, and how many may be rejected on each ground."""
    screened = load_screened(study, responses.finished(study))
    grounds = rejection_grounds(screened.fieldwork)
    rejectable = grounds.failed_attention | grounds.too_fast
    return {
        "finished": len(screened.ids),
        "approve": int((~rejectable).sum()),
        "may_reject": int(rejectable.sum()),
        "paid_not_analysed": int((~rejectable & ~screened.included).sum()),
        "failed_attention": int(grounds.failed_attention.sum()),
        "too_fast": int(grounds.too_fast.sum()),
        "checks_to_fail": grounds.checks_to_fail,
        "shortest_seconds": grounds.shortest_seconds,
    }


def payments(study: Study) -> list[Payment]:
    """One row per person with a panel ID. Only owners may see these."""
    screened = load_screened(study, responses.with_answers(study))
    grounds = rejection_grounds(screened.fieldwork)
    panel_ids = dict(panel_identities(study).values_list("response_id", "external_id"))
    wording = (
        (grounds.failed_attention, _("Failed the attention checks.")),
        (grounds.too_fast, _("Finished 3 SD faster than the mean.")),
    )
    rows = []
    for row, pk in enumerate(screened.ids.tolist()):
        if pk in panel_ids:
            against = " ".join(words for applies, words in wording if applies[row])
            decision = screened.status[row]
            if decision == Response.Status.COMPLETE:
                decision = MAY_REJECT if against else APPROVE
            rows.append(Payment(panel_ids[pk], decision, against, bool(screened.included[row])))
    return rows


def export_payments(*, study: Study, user: User | None) -> list[Payment]:
    """The payment list. It shows panel IDs, so the export is recorded in the audit log."""
    rows = payments(study)
    detail = f"payment list with {len(rows)} panel IDs"
    audit.record(study=study, user=user, action="export", detail=detail)
    return rows
