"""The smallest group whose answers a role may see. Viewers have the participants' floor."""

from django.core.exceptions import PermissionDenied
from django.utils.translation import gettext as _

from surveys.core.small_groups import SMALLEST_GROUP
from surveys.models import MemberRole, Response, Study


def floor_of(role: MemberRole) -> int:
    return SMALLEST_GROUP if role < MemberRole.ANALYST else 0


def is_below_floor(study: Study, role: MemberRole) -> bool:
    """Whether any figure about the whole study would describe too few. An empty one has none."""
    if not (floor := floor_of(role)):
        return False
    people = Response.in_sight().filter(study=study, status=Response.Status.COMPLETE)
    finished = people.exclude(source=Response.Source.TEST)
    return finished.exists() and not people.filter(included=True)[floor - 1 :].exists()


def require_floor(study: Study, role: MemberRole) -> None:
    if is_below_floor(study, role):
        raise PermissionDenied(
            _("Viewers see results once %d people are analysed.") % floor_of(role)
        )
