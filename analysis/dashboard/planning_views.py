"""How many people a study needs, and making that its target."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _

from analysis.core.prediction.planning import POWER, people_needed
from analysis.core.prediction.targets import MIN_PEOPLE
from analysis.prediction.outcomes import outcomes_of
from analysis.prediction.plans import real_finishers, target_was_moved
from surveys.core.questionnaire import scored
from surveys.core.scores import facets
from surveys.editor.queries import draft_state
from surveys.models import MemberRole, Study
from surveys.studies.services import change_settings
from surveys.web.access import StudyRequest, study_view
from surveys.web.forms import errors_as_messages

USUAL_LINK = 0.2
# How many traits are taken to lie behind items that have no scales.
UNKEYED_TRAITS = 5
SIZES = {0.1: _("Small"), 0.15: "", USUAL_LINK: _("Typical"), 0.25: "", 0.3: _("Large")}


class LinkForm(forms.Form):
    correlation = forms.FloatField(
        label=_("Correlation between a trait and an answer"),
        min_value=0.02,
        max_value=0.9,
        widget=forms.NumberInput({"step": "any"}),
    )


class TargetForm(forms.Form):
    people = forms.IntegerField(min_value=MIN_PEOPLE, max_value=10**8)


@study_view(MemberRole.VIEWER, MemberRole.OWNER, checks_floor_itself=True)
def plan(request: StudyRequest, study: Study) -> HttpResponse:
    if request.method == "POST":
        _set_target(request, study)
        return redirect(request.get_full_path())
    asked = scored(draft_state(study).questionnaire)
    questions, traits = len(outcomes_of(asked)), len(facets(asked.predictor_scales))
    form = LinkForm({"correlation": request.GET.get("correlation", USUAL_LINK)})

    def needed(correlation: float) -> int:
        return people_needed(correlation, questions=questions, traits=traits or UNKEYED_TRAITS)

    context = {
        "form": form,
        "questions": questions,
        "power": POWER,
        "people": needed(form.cleaned_data["correlation"]) if form.is_valid() else None,
        "sizes": [(size, name, needed(size)) for size, name in SIZES.items()],
        "is_too_late": real_finishers(study).count() >= MIN_PEOPLE,
        "target_was_moved": target_was_moved(study),
        "min_people": MIN_PEOPLE,
    }
    return render(request, "dashboard/plan.html", context)


def _set_target(request: StudyRequest, study: Study) -> None:
    if not (form := TargetForm(request.POST)).is_valid():
        messages.error(request, _("That is not a number of people. The target is unchanged."))
    elif real_finishers(study).count() >= MIN_PEOPLE:
        messages.error(request, _("It is too late to plan a size. The target is unchanged."))
    else:
        with errors_as_messages(request):
            people = form.cleaned_data["people"]
            change_settings(study=study, user=request.user, target_completes=people)
            messages.success(request, _("The study closes at %s valid completes.") % f"{people:,}")
