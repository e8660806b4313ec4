"""After the survey: the link back to the panel, a copy of one's answers, and further writing."""

from collections.abc import Iterator

from django.db import transaction
from django.utils.safestring import mark_safe

from surveys.core.codes import written
from surveys.core.errors import InputError
from surveys.core.formatting import as_text
from surveys.core.kinds import Kind
from surveys.core.panels import Exit, Outcome, Panel, outcome_of_finisher
from surveys.core.question import Question
from surveys.core.route import VersionLayout
from surveys.models import Identity, Response, TextSample
from surveys.studies.queries import current_scoring
from surveys.studies.revisions import mark_changed
from surveys.taking.sheet import piped
from surveys.taking.snapshots import ResponseSnapshot
from surveys.web.languages import gettext as _
from surveys.web.template_tags import phrase, prose

MOST_LATER_SAMPLES = 100
OWN_ANSWERS_HEADER = ("key", "question", "answer", "code", "written_at")
OUTCOME_OF_STATUS: dict[str, Outcome] = {
    Response.Status.WITHDRAWN: Outcome.NO_CONSENT,
    Response.Status.SCREENED_OUT: Outcome.SCREENED_OUT,
}


def exit_for(response: Response, layout: VersionLayout) -> Exit | None:
    """The way back to the panel. For a response that is part-way, the study has cut it off."""
    panel = Panel.model_validate(response.study.panel)
    # Everyone on the team can make a test run, and only owners may know the codes.
    if not panel.platform or response.source == Response.Source.TEST:
        return None
    if response.status != Response.Status.COMPLETE:
        return panel.exit(OUTCOME_OF_STATUS.get(response.status))
    identity = Identity.objects.filter(response=response).first()
    questionnaire = layout.scored(current_scoring(response.study))
    outcome = outcome_of_finisher(questionnaire, bytes(response.answers))
    return panel.exit(outcome, identity.external_id if identity else "")


def closing_words(snapshot: ResponseSnapshot) -> str:
    """Those of the early ending that the person came to, as HTML."""
    if not snapshot.layout.questionnaire.has_flow:
        return ""
    route = snapshot.route()
    ending = route.flow.ending
    if not ending or ending.ends != snapshot.status or any(map(route.screens_out, route.shown)):
        return ""
    return personal_html(ending.closing, snapshot)


def personal_html(wording: str, snapshot: ResponseSnapshot, *, inline: bool = False) -> str:
    """With this person's answers piped in."""
    questionnaire = snapshot.layout.questionnaire
    html = (phrase if inline else prose)(wording, questionnaire) if wording else ""
    if html and questionnaire.markdown:
        html = piped(html, snapshot.route().flow, conceals=snapshot.is_limited)
    return mark_safe(html)


def writing_prompts(snapshot: ResponseSnapshot) -> list[Question]:
    """The prompts that a finished participant may add texts to."""
    if snapshot.status != Response.Status.COMPLETE or not snapshot.layout.text_positions:
        return []
    positions = sorted(snapshot.layout.text_positions - snapshot.route().hidden)
    prompts = (snapshot.layout.questions[position] for position in positions)
    return [prompt for prompt in prompts if prompt.kind is Kind.LONG_TEXT and not prompt.group]


def own_answers(snapshot: ResponseSnapshot) -> Iterator[tuple[str, str, str, str, str]]:
    questionnaire, flow = snapshot.layout.questionnaire, snapshot.route().flow

    def plain(wording: str) -> str:
        return flow.piped(as_text(wording, questionnaire.markdown))

    for position, question in enumerate(questionnaire.questions):
        # Knowing one's condition could change the answers that are still to come.
        if not question.on_page and snapshot.status == Response.Status.PARTIAL:
            continue
        value, asked = flow.value_at(position), plain(questionnaire.full_text(question))
        if value.number is not None:
            yield question.key, asked, written(value.number), written(value.number), ""
        for option in question.options:
            if option.code == value.code:
                yield question.key, asked, plain(option.label), option.value, ""
    for sample in TextSample.objects.filter(response_id=snapshot.id).order_by("id"):
        asked = plain(questionnaire.full_text(questionnaire.question(sample.question_key)))
        yield (
            sample.question_key,
            asked,
            sample.text,
            "",
            sample.written_at.isoformat("T", "seconds"),
        )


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
