"""Finding a user's uploads."""

from django.contrib.auth.models import User
from django.db.models import QuerySet

from analysis.models.imports import Upload
from surveys.models import Study


def own_uploads(user: User) -> QuerySet[Upload]:
    """Without those past their day, which a worker may not yet have deleted."""
    return Upload.objects.filter(user=user).exclude(pk__in=Upload.expired())


def unconfirmed_uploads(user: User, study: Study | None) -> QuerySet[Upload]:
    waiting = own_uploads(user).filter(study=study, preview__isnull=False)
    return waiting.only("name", "created_at").order_by("-created_at")
