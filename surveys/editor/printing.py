"""The whole questionnaire on paper, as an ethics board asks for it."""

from typing import Any

from django.http import Http404, HttpResponse
from django.shortcuts import render

from surveys.core.describing import describe_arms
from surveys.core.errors import InputError
from surveys.editor.outline import Entry, Outline
from surveys.editor.queries import draft_state
from surveys.models import MemberRole, Study
from surveys.studies.pictures import with_pictures
from surveys.web.access import StudyRequest, study_view


@study_view(MemberRole.VIEWER)
def printable(request: StudyRequest, study: Study, number: int | None = None) -> HttpResponse:
    state = draft_state(study)
    try:
        version = state.version(number)
    except InputError:
        raise Http404 from None
    questionnaire = with_pictures(version.questionnaire.with_scoring(state.scoring), study.pk)
    outline = Outline(questionnaire)
    context = {
        "state": state,
        "version": version,
        "questionnaire": questionnaire,
        "randomisers": [(one.key, describe_arms(one)) for one in questionnaire.randomisers],
        "parts": [
            (part, [_in_full(outline, one) for one in part.entries]) for part in outline.parts
        ],
    }
    return render(request, "editor/print.html", context)


def _in_full(outline: Outline, entry: Entry) -> tuple[Any, ...]:
    """The entry with its options, and its rows with their notes and any options of their own."""
    block = entry.block
    options = outline.option_lines(block, block.first)
    rows = [
        (row, outline.row_notes(block, row), () if own == options else own)
        for row in (block.rows if block.group else ())
        for own in [outline.option_lines(block, row)]
    ]
    return entry, options, rows
