"""After the survey: the link back to the panel, a copy of one's answers, and further writing."""

from collections.abc import Iterator

from django.db import transaction
from django.utils.translation import gettext as _

from surveys.core.errors import InputError
from surveys.core.panels import Exit, Outcome, Panel, outcome_of_finisher
from surveys.core.questionnaire import Question
from surveys.models import Identity, Response, TextSample
from surveys.studies.queries import as_scored
from surveys.studies.revisions import mark_changed
from surveys.taking.snapshots import ResponseSnapshot

MOST_LATER_SAMPLES = 100
OWN_ANSWERS_HEADER = ("key", "question", "answer", "code", "written_at")
OUTCOME_OF_STATUS: dict[str, Outcome] = {
    Response.Status.WITHDRAWN: Outcome.NO_CONSENT,
    Response.Status.SCREENED_OUT: Outcome.SCREENED_OUT,
}


def exit_for(response: Response) -> Exit | None:
    """The way back to the panel. For a response that is part-way, the study has cut it off."""
    panel = Panel.model_validate(response.study.panel)
    # Everyone on the team can make a test run, and only owners may know the codes.
    if not panel.platform or response.source == Response.Source.TEST:
        return None
    if response.status != Response.Status.COMPLETE:
        return panel.exit(OUTCOME_OF_STATUS.get(response.status))
    identity = Identity.objects.filter(response=response).first()
    questionnaire = as_scored(response.study, response.version.questionnaire)
    outcome = outcome_of_finisher(questionnaire, bytes(response.answers))
    return panel.exit(outcome, identity.external_id if identity else "")


def writing_prompts(snapshot: ResponseSnapshot) -> list[Question]:
    """The prompts that a finished participant may add texts to."""
    if snapshot.status != Response.Status.COMPLETE or not snapshot.layout.text_positions:
        return []
    positions = sorted(snapshot.layout.text_positions - snapshot.route().hidden)
    return [snapshot.layout.questions[position] for position in positions]


def own_answers(snapshot: ResponseSnapshot) -> Iterator[tuple[str, str, str, str, str]]:
    for question, code in zip(snapshot.layout.questions, snapshot.answers, strict=True):
        for option in question.options:
            if option.code == code:
                yield question.key, question.text, option.label, option.value, ""
    for sample in TextSample.objects.filter(response_id=snapshot.id).order_by("id"):
        prompt = snapshot.layout.questionnaire[sample.question_key]
        yield prompt.key, prompt.text, sample.text, "", sample.written_at.isoformat("T", "seconds")


@transaction.atomic
def add_sample(*, snapshot: ResponseSnapshot, question_key: str, text: str) -> None:
    """Store a text written after finishing. Sending the same text again adds nothing."""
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
