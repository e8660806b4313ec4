"""Drawing a person's experimental conditions, in balance with everyone else's."""

from collections import Counter
from collections.abc import Mapping
from random import SystemRandom

from django.db.models import BinaryField, Count, Q
from django.db.models.functions import Substr
from django.utils import timezone

from surveys.core.balancing import least_filled
from surveys.core.codes import UNANSWERED
from surveys.core.errors import InputError
from surveys.core.route import Route, VersionLayout
from surveys.core.values import Value
from surveys.models import Response, Version
from surveys.studies.revisions import locked_study
from surveys.taking.admission import PLACE_HELD_FOR
from surveys.taking.snapshots import ResponseSnapshot, layout_of
from surveys.web.languages import gettext as _

# The screened-out count too, or a condition that screens people out would attract everyone.
ENDED = (Response.Status.COMPLETE, Response.Status.SCREENED_OUT)


def with_assignments(snapshot: ResponseSnapshot, route: Route, page: int) -> Route:
    """Draw what is due after `page`. Call it in the transaction that stores the result."""
    if not snapshot.is_test:
        locked_study(snapshot.study_id)
    while (position := route.due_assignment(page)) is not None:
        flow, questions = route.flow, route.layout.questions
        earlier = [at for at in route.layout.assignments if at in flow.reached and flow.answers[at]]
        keys = [questions[at].key for at in (*earlier, position)]
        people = {} if snapshot.is_test else _count_people(snapshot, keys)
        cell = tuple(flow.answers[at] for at in earlier)
        code = least_filled(flow.offered(position), cell, people, SystemRandom())
        route = route.with_values({position: Value(code)})
    return route


def forced_conditions(layout: VersionLayout, query: Mapping[str, str]) -> dict[int, Value]:
    """Those that a test link asks for, by their labels, as in `?frame=Loss`."""
    forced = {}
    for position in layout.assignments:
        question = layout.questions[position]
        if wanted := query.get(question.key, "").strip():
            codes = {label.casefold(): code for code, label in question.labels.items()}
            if wanted.casefold() not in codes:
                names = {"key": question.key, "labels": ", ".join(question.labels.values())}
                raise InputError(_("The conditions of “%(key)s” are: %(labels)s.") % names)
            forced[position] = Value(codes[wanted.casefold()])
    return forced


def _count_people(snapshot: ResponseSnapshot, keys: list[str]) -> Counter[tuple[int, ...]]:
    """Those who reached an end or are still active, in any version, by their codes for `keys`."""
    active = Q(status=Response.Status.PARTIAL, page_shown_at__gte=timezone.now() - PLACE_HELD_FOR)
    others = Response.objects.filter(
        Q(status__in=ENDED) | active, study_id=snapshot.study_id, source=Response.Source.SURVEY
    ).exclude(pk=snapshot.id)
    published = Version.objects.filter(study_id=snapshot.study_id, published_at__isnull=False)
    people: Counter[tuple[int, ...]] = Counter()
    for version_id, published_at in published.values_list("id", "published_at"):
        positions = layout_of(version_id, published_at).questionnaire.positions
        if keys[-1] not in positions:
            continue
        known = [key for key in keys if key in positions]
        columns = [
            Substr("answers", positions[k] + 1, 1, output_field=BinaryField()) for k in known
        ]
        cells = others.filter(version_id=version_id).values_list(*columns).annotate(Count("id"))
        for *stored, count in cells.order_by():
            codes = dict(zip(known, b"".join(stored), strict=True))
            people[tuple(codes.get(key, UNANSWERED) for key in keys)] += count
    return people
