"""Who is on a study's team.

Without a mail server the inviter sees the invitation link. The link therefore grants membership
only: it never sets the password of an existing account, and never signs in to one. Having the
invited e-mail address is not enough either: nobody joins a team without the link.
"""

import secrets
from dataclasses import dataclass
from datetime import timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.db import IntegrityError, transaction
from django.db.models import F, Q
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from surveys.accounts.services import clean_email
from surveys.accounts.tokens import digest_of
from surveys.core.errors import InputError
from surveys.models import Invitation, MemberRole, Membership, Study, UnconfirmedAddress
from surveys.studies import audit
from surveys.studies.revisions import lock_study
from surveys.web import mail

VALID_FOR = timedelta(days=14)


@dataclass(frozen=True)
class Invited:
    email: str
    path: str
    mailed: bool


def invite(
    *, study: Study, email: str, role: MemberRole, user: User, token: str | None = None
) -> Invited:
    """Inviting an address again replaces its link."""
    email, token = clean_email(email), token or secrets.token_urlsafe(24)
    with transaction.atomic():
        lock_study(study)
        if study.memberships.filter(user__username=email).exists():
            raise InputError(_("%s is already on the team.") % email)
        study.invitations.filter(email=email).delete()
        invitation = study.invitations.create(
            email=email,
            role=role,
            token_hash=digest_of(token),
            invited_by=user,
            expires_at=timezone.now() + VALID_FOR,
        )
        audit.record(study=study, user=user, action="team", detail=f"invited {_as(email, role)}")
    path = reverse("invitation", args=[token])
    context = {"invitation": invitation, "link": settings.PUBLIC_URL + path}
    body = render_to_string("accounts/invitation_mail.txt", context)
    subject = _("Join “%s” on PerSense") % study.name
    if mailed := mail.send(to=email, subject=subject, body=body):
        study.invitations.filter(pk=invitation.pk).update(mailed=True)
    return Invited(email, path, mailed)


def find_invitation(token: str) -> Invitation | None:
    """It lasts only while its sender may invite, since they may have kept the link."""
    is_owner = Q(
        study__memberships__user=F("invited_by"), study__memberships__role=MemberRole.OWNER
    )
    valid = Invitation.objects.filter(
        is_owner | Q(invited_by__is_superuser=True),
        expires_at__gt=timezone.now(),
        invited_by__is_active=True,
    )
    return valid.select_related("study", "invited_by").filter(token_hash=digest_of(token)).first()


@transaction.atomic
def accept(*, invitation: Invitation, user: User) -> None:
    if user.username != invitation.email:
        raise InputError(_("This invitation is for another account."))
    if not Invitation.objects.filter(pk=invitation.pk).delete()[0]:
        raise InputError(_("This invitation has been used or cancelled."))
    study = invitation.study
    study.memberships.get_or_create(user=user, defaults={"role": invitation.role})
    detail = f"added {_as(user.username, invitation.role)}"
    audit.record(study=study, user=user, action="team", detail=detail)


@transaction.atomic
def accept_with_new_account(*, invitation: Invitation, password: str) -> User:
    try:
        user = User.objects.create_user(invitation.email, invitation.email, password)
    except IntegrityError:
        raise InputError(_("This address already has an account. Sign in to join.")) from None
    if not invitation.mailed:
        UnconfirmedAddress.objects.create(user=user)
    accept(invitation=invitation, user=user)
    return user


@transaction.atomic
def cancel_invitation(*, study: Study, email: str, user: User) -> None:
    if study.invitations.filter(email=email).delete()[0]:
        audit.record(study=study, user=user, action="team", detail=f"uninvited {email}")


@transaction.atomic
def change_role(*, study: Study, email: str, role: MemberRole, user: User) -> None:
    membership = _membership(study, email)
    if role != MemberRole.OWNER:
        _give_up_ownership(membership)
    membership.role = role
    membership.save(update_fields=["role"])
    audit.record(study=study, user=user, action="team", detail=f"set {_as(email, role)}")


@transaction.atomic
def remove_member(*, study: Study, email: str, user: User) -> None:
    membership = _membership(study, email)
    _give_up_ownership(membership)
    membership.delete()
    audit.record(study=study, user=user, action="team", detail=f"removed {email}")


def _membership(study: Study, email: str) -> Membership:
    # Two owners who step down at the same moment must not both succeed.
    lock_study(study)
    if membership := study.memberships.filter(user__username=email).first():
        return membership
    raise InputError(_("%s is not on the team.") % email)


def _give_up_ownership(membership: Membership) -> None:
    if membership.role != MemberRole.OWNER:
        return
    owners = membership.study.memberships.filter(role=MemberRole.OWNER, user__is_active=True)
    if not owners.exclude(pk=membership.pk).exists():
        raise InputError(_("A study needs an owner. Make someone else an owner first."))
    membership.study.invitations.filter(invited_by=membership.user).delete()


def _as(email: str, role: int) -> str:
    return f"{email} as {MemberRole(role).name.lower()}"
