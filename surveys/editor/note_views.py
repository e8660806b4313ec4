"""What was changed or left out of a Qualtrics survey, for its owner to settle."""

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from surveys.core.qualtrics.report import Outcome, Topic
from surveys.editor.queries import draft_state
from surveys.models import MemberRole, Study
from surveys.studies.conversion_notes import settle_notes
from surveys.web.access import StudyRequest, study_view

TITLES = {
    Topic.GUESS: _("Guesses"),
    Topic.QUESTION: _("Questions left out"),
    Topic.SCRIPT: _("Scripts"),
    Topic.LOGIC: _("Logic"),
    Topic.PIPING: _("Piped text"),
    Topic.FLOW: _("Survey flow"),
    Topic.TIMING: _("Timers"),
    Topic.TRANSLATION: _("Translations"),
    Topic.PICTURE: _("Pictures"),
    Topic.MEDIA: _("Video and sound"),
    Topic.ENDING: _("Endings"),
    Topic.VALIDATION: _("Checks of answers"),
    Topic.ORDER: _("Random order"),
    Topic.DATA: _("Recorded data"),
    Topic.SCORING: _("Scoring"),
    Topic.LAYOUT: _("How questions are asked"),
    Topic.FORMATTING: _("Formatting"),
    Topic.SETTINGS: _("The survey as a whole"),
}
MAX_ID_DIGITS = 18


@study_view(MemberRole.VIEWER, MemberRole.OWNER)
def notes(request: StudyRequest, study: Study) -> HttpResponse:
    if request.method == "POST":
        return _settle(request, study)
    # What is left out sorts before what is changed.
    state, listed = draft_state(study), list(study.conversion_notes.order_by("-outcome", "id"))
    kinds = [
        {
            "topic": topic.value,
            "title": title,
            "open": [note for note in of_topic if not note.settled_at],
            "settled": [note for note in of_topic if note.settled_at],
        }
        for topic, title in TITLES.items()
        if (of_topic := [note for note in listed if note.topic == topic])
    ]
    context = {
        "state": state,
        "kinds": kinds,
        "keys": state.questionnaire.positions,
        "total": len(listed),
        "waiting": sum(not note.settled_at for note in listed),
        "left_out": sum(note.outcome == Outcome.LEFT_OUT for note in listed),
    }
    return render(request, "editor/notes.html", context)


def _settle(request: StudyRequest, study: Study) -> HttpResponse:
    topic, note = request.POST.get("topic", ""), request.POST.get("note", "")
    topic = topic if topic in TITLES else ""
    if note:
        ids = [int(note)] if note.isdecimal() and len(note) <= MAX_ID_DIGITS else []
        settle_notes(study=study, user=request.user, ids=ids)
    else:
        settle_notes(study=study, user=request.user, topics=[topic])
    # Back to the same place in a long list, or to the top once all is done.
    place = f"#{topic}" if topic and study.conversion_notes.unsettled().exists() else ""
    return redirect(reverse("editor_notes", args=[study.slug]) + place)
