"""The smallest group whose answers a role may see. Viewers have the participants' floor."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.core.exceptions import PermissionDenied
from django.utils.module_loading import import_string
from django.utils.translation import gettext as _

from surveys.core.small_groups import SMALLEST_GROUP
from surveys.models import MemberRole, Response, Study

REQUIRE_STEP = "analysis.viewers.steps.require_step"


class ResultsHeld(PermissionDenied):
    """Beside results that viewers saw earlier, these would give a few people's answers away."""

    def __init__(self, *, is_retraining: bool, kept: object = None) -> None:
        self.is_retraining, self.kept = is_retraining, kept
        super().__init__(
            _("Viewers see results once the models have caught up with the latest answers.")
            if is_retraining
            else _("Viewers see new results once %d people have joined or left.") % SMALLEST_GROUP
        )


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


@contextmanager
def showing_results(study: Study, role: MemberRole) -> Iterator[None]:
    """Work out any figure about answers in this block. It refuses what the role may not see."""
    if not floor_of(role):
        yield
        return
    require_floor(study, role)
    import_string(REQUIRE_STEP)(study)
    allowed = study.revision
    yield
    if Study.objects.filter(pk=study.pk, revision__gt=allowed).exists():
        raise ResultsHeld(is_retraining=True)
