from django.contrib.auth.models import User

from surveys.models import AuditEvent, Study


def record(*, study: Study, user: User | None, action: str, detail: str = "") -> None:
    """Log who did what. `detail` never holds answers, panel IDs or private links."""
    AuditEvent.objects.create(study=study, user=user, action=action, detail=detail)
