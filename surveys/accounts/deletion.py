"""Deleting an account."""

from django.apps import apps
from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import User
from django.contrib.contenttypes.models import ContentType
from django.db import models, transaction
from django.utils.translation import gettext as _

from surveys.core.errors import InputError
from surveys.models import AuditEvent, Invitation, MemberRole, Study
from surveys.studies import audit, erasure_marks
from surveys.studies.erasure import flush_erased
from surveys.studies.revisions import lock_study


@transaction.atomic
def delete_account(*, user: User) -> None:
    """Erase the address, the credentials and all that is the user's alone.

    A nameless row stays, so that logs and histories still tell their work from anyone else's.
    """
    studies = list(Study.objects.filter(memberships__user=user).order_by("pk"))
    for study in studies:
        lock_study(study)
    if orphaned := [study.name for study in studies if _is_the_only_owner(user, study)]:
        raise InputError(
            _("This account is the only owner of %s. Hand each over or delete it first.")
            % ", ".join(f"“{name}”" for name in orphaned)
        )
    erasure_marks.leave(erasure_marks.Kind.ACCOUNT, user)
    for study in studies:
        audit.record(study=study, user=user, action="team", detail="deleted their account")
    _delete_belongings(user)
    email, nameless = user.username, f"deleted account {user.pk}"
    for event in AuditEvent.objects.filter(action="team", detail__contains=email):
        event.detail = " ".join(
            nameless if word == email else word for word in event.detail.split()
        )
        event.save(update_fields=["detail"])
    Invitation.objects.filter(email=email).delete()
    accounts = ContentType.objects.get_for_model(User)
    LogEntry.objects.filter(content_type=accounts, object_id=str(user.pk)).delete()
    user.username = user.email = nameless
    user.is_active = user.is_staff = user.is_superuser = False
    user.last_login = None
    user.set_unusable_password()
    user.save()
    transaction.on_commit(flush_erased)


def _is_the_only_owner(user: User, study: Study) -> bool:
    owners = study.memberships.filter(role=MemberRole.OWNER)
    others = owners.filter(user__is_active=True).exclude(user=user)
    return owners.filter(user=user).exists() and not others.exists()


def _delete_belongings(user: User) -> None:
    """Whatever deleting the row itself would cascade to."""
    for model in apps.get_models():
        for field in model._meta.fields:
            link = field.remote_field
            if link and field.related_model is User and link.on_delete is models.CASCADE:
                model._base_manager.filter(**{field.name: user}).delete()
