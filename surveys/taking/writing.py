"""Writing samples that a participant adds after finishing."""

from django.db import transaction
from django.utils.translation import gettext as _

from surveys.core.errors import InputError
from surveys.models import Response, TextSample
from surveys.studies.revisions import mark_changed
from surveys.taking.snapshots import ResponseSnapshot

MOST_LATER_SAMPLES = 100


@transaction.atomic
def add_sample(*, snapshot: ResponseSnapshot, question_key: str, text: str) -> None:
    """Sending the same text again adds nothing."""
    if not snapshot.is_test:
        mark_changed(snapshot.study_id)
    finished = Response.objects.filter(pk=snapshot.id, status=Response.Status.COMPLETE)
    if not (response := finished.select_for_update().first()):
        return
    samples = response.texts.filter(question_key=question_key)
    earlier = dict(samples.values_list("number", "text"))
    if text in earlier.values():
        return
    number = max(earlier, default=0) + 1
    if number > MOST_LATER_SAMPLES:
        raise InputError(_("You have added %d texts, the most we can take.") % MOST_LATER_SAMPLES)
    TextSample.objects.create(
        response=response, question_key=question_key, number=number, text=text
    )
