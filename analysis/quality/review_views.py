"""The review queue, and one person in it."""

import hashlib
import math
from collections.abc import Iterable
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.utils.safestring import mark_safe
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext

from analysis.jobs import kinds
from analysis.jobs.state import job_state
from analysis.prediction.plans import decided_against_rules
from analysis.quality import exclusions
from analysis.quality.forms import DECISIONS, LARGEST_ID, ReviewForm
from analysis.quality.review import Person, listed_ids, load_people
from analysis.quality.review_charts import answer_pattern, page_times
from surveys.core.careless.catalogue import INDICES
from surveys.core.errors import InputError
from surveys.models import MemberRole, Study
from surveys.web.access import StudyRequest, study_view

PEOPLE_PER_PAGE = 20
AGAINST_THE_RULES = gettext_lazy(
    "This goes against the rules and flags, so the verdicts are now exploratory, and planned "
    "analyses say so. To take that back, undo the review."
)
LIST_NAMES = {
    "flagged": gettext_lazy("To review"),
    "excluded": gettext_lazy("Excluded"),
    "reviewed": gettext_lazy("Reviewed"),
    "everyone": gettext_lazy("Everyone"),
}


@study_view(MemberRole.ANALYST)
def queue(request: StudyRequest, study: Study) -> HttpResponse:
    shown = request.GET.get("list", "flagged")
    if shown not in LIST_NAMES:
        raise Http404
    state = job_state(kinds.ASSESS, study)
    ids = listed_ids(study, shown, assessed=state.result is not None)
    if request.method == "POST":
        return _decide(request, study, whole_list=ids)
    page = Paginator(ids, PEOPLE_PER_PAGE).get_page(request.GET.get("page"))
    context = {
        "state": state,
        "lists": LIST_NAMES,
        "shown": shown,
        "page": page,
        "list_digest": _digest(ids),
        "rows": [_row(person) for person in load_people(study, list(page), state.result)],
        "longest_note": exclusions.MAX_NOTE_LENGTH,
    }
    return render(request, "quality/queue.html", context)


@study_view(MemberRole.ANALYST)
def person(request: StudyRequest, study: Study, response_id: int) -> HttpResponse:
    state = job_state(kinds.ASSESS, study)
    if response_id > LARGEST_ID or not (found := load_people(study, [response_id], state.result)):
        raise Http404
    if request.method == "POST":
        return _decide(request, study)
    values = {key: value for key, value in found[0].indices.items() if not math.isnan(value)}
    context = {
        "person": found[0],
        "pattern": answer_pattern(found[0], 130),
        "times": page_times(found[0], 130, labelled=True),
        "indices": [(index, values.get(index.key)) for index in INDICES],
        "longest_note": exclusions.MAX_NOTE_LENGTH,
    }
    return render(request, "quality/person.html", context)


def _row(person: Person) -> dict[str, Any]:
    times = page_times(person)
    return {
        "person": person,
        "pattern": mark_safe(answer_pattern(person).svg()),
        "times": mark_safe(times.svg()) if times else None,
    }


def _digest(ids: Iterable[int]) -> str:
    return hashlib.sha256(" ".join(map(str, sorted(ids))).encode()).hexdigest()


def _decide(request: StudyRequest, study: Study, whole_list: Iterable[int] = ()) -> HttpResponse:
    form = ReviewForm(request.POST)
    against = decided_against_rules(study)
    try:
        if not form.is_valid():
            raise InputError(" ".join(str(errors[0]) for errors in form.errors.values()))
        asked = form.cleaned_data
        ids = list(whole_list if asked["whole_list"] else asked["people"])
        if asked["whole_list"] not in ("", _digest(ids)):
            raise InputError(_("The list has changed since you opened it. Look at it again."))
        if not ids:
            raise InputError(_("Tick at least one person first."))
        count = exclusions.review(
            study=study,
            response_ids=ids,
            decision=DECISIONS[asked["decision"]],
            note=asked["note"],
            replacing=asked["replacing"],
            user=request.user,
        )
    except InputError as error:
        messages.error(request, str(error))
    else:
        done = {
            "include": ngettext("Included %d person.", "Included %d people.", count),
            "exclude": ngettext("Excluded %d person.", "Excluded %d people.", count),
            "undo": ngettext(
                "The rules decide for %d person again.",
                "The rules decide for %d people again.",
                count,
            ),
        }
        messages.success(request, done[asked["decision"]] % count)
        if decided_against_rules(study) > against:
            messages.warning(request, AGAINST_THE_RULES)
    return redirect(request.get_full_path())
