from django.contrib.auth.models import User

from analysis.queries.payment import Payment, payments
from surveys.models import Study
from surveys.studies import audit


def export_payments(*, study: Study, user: User | None) -> list[Payment]:
    """The payment list, which shows panel IDs and so is logged."""
    rows = payments(study)
    detail = f"payment list with {len(rows)} panel IDs"
    audit.record(study=study, user=user, action="export", detail=detail)
    return rows
