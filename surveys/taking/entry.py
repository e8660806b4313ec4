"""Starting a response."""

from collections.abc import Iterator, Mapping
from uuid import UUID

from django.db import IntegrityError, transaction
from django.utils import timezone
from django.utils.crypto import salted_hmac

from surveys.core.panels import PANEL_PARAMETERS, Arrival
from surveys.core.route import VersionLayout
from surveys.core.values import Value
from surveys.models import Identity, Response, Study, Version
from surveys.studies.revisions import locked_study
from surveys.studies.simulated import make_way_for_real_people
from surveys.taking import answering
from surveys.taking.admission import entry_refusal
from surveys.taking.controls.texts import tidy_text
from surveys.taking.snapshots import find_response, layout_of


class NoPlace(Exception):
    """The study filled up or closed while someone was entering."""


def tokens_of_ticket(
    study: Study, ticket: UUID, arrival: Arrival | None, test: bool
) -> Iterator[UUID]:
    """The tokens of the people who use one consent form in turn.

    They follow from the form's ticket, so that sending it twice makes one response.
    """
    token = ticket
    while True:
        person = f"{study.pk} {token} {arrival and arrival.external_id} {test}"
        digest = salted_hmac("private link", person, algorithm="sha256").digest()
        yield (token := UUID(bytes=digest[:16], version=4))


def link_parameters(
    layout: VersionLayout, query: Mapping[str, str], arrival: Arrival | None
) -> dict[int, Value]:
    """The declared ones. A panel's IDs stay with the identity, which only owners see."""
    declared = {position: layout.questions[position] for position in layout.parameters}
    return {
        position: Value(text=tidy_text(query.get(parameter.key, ""))[: parameter.max_length])
        for position, parameter in declared.items()
        if not (arrival and parameter.key in PANEL_PARAMETERS)
    }


def start_response(
    *,
    study: Study,
    version: Version,
    token: UUID,
    from_link: Mapping[int, Value],
    arrival: Arrival | None = None,
    test: bool = False,
) -> bool:
    """Whether the response now exists. It does not if its panel ID or its place is taken."""
    questionnaire = layout_of(version.pk, version.published_at).questionnaire
    response = Response(
        study=study,
        version=version,
        token=token,
        source=Response.Source.TEST if test else Response.Source.SURVEY,
        answers=bytes(questionnaire.answer_bytes),
        page_shown_at=timezone.now(),
    )
    try:
        with transaction.atomic():
            if not test:
                _take_place(study.pk)
            response.save()
            if arrival:
                Identity.objects.create(study=study, response=response, **vars(arrival))
            if questionnaire.has_flow and (snapshot := find_response(token)):
                answering.begin(snapshot=snapshot, values=from_link)
    except (IntegrityError, NoPlace):
        return Response.objects.filter(token=token).exists()
    return True


def _take_place(study_id: int) -> None:
    # Under the lock, people who agree at the same moment cannot all take the last place.
    study = locked_study(study_id)
    if entry_refusal(study):
        raise NoPlace
    make_way_for_real_people(study=study, user=None)
