"""Creating studies."""

import re

from django.contrib.auth.models import User
from django.db import IntegrityError, transaction
from django.utils import timezone

from surveys.core.errors import InputError
from surveys.core.questionnaire import Questionnaire
from surveys.models import MemberRole, Study
from surveys.services import audit

SLUG = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,49}")


@transaction.atomic
def create_study(
    *,
    slug: str,
    questionnaire: Questionnaire,
    owner: User | None = None,
    state: Study.State = Study.State.DRAFT,
) -> Study:
    """Any state but draft publishes the questionnaire as version 1."""
    if not SLUG.fullmatch(slug):
        raise InputError(
            f"{slug!r} cannot be part of a link. Use up to 50 letters, digits, - and _."
        )
    try:
        study = Study.objects.create(slug=slug, name=questionnaire.title, state=state)
    except IntegrityError:
        raise InputError(f"The name {slug!r} is taken. Choose another.") from None
    study.versions.create(
        number=1,
        definition=questionnaire.model_dump(mode="json", exclude_defaults=True),
        published_at=None if state == Study.State.DRAFT else timezone.now(),
    )
    if owner:
        study.memberships.create(user=owner, role=MemberRole.OWNER)
    audit.record(study=study, user=owner, action="create")
    return study


def lock(study: Study) -> None:
    """Reload the study, and make others who would change it wait until this transaction ends."""
    study.refresh_from_db(from_queryset=Study.objects.select_for_update(no_key=True))
