"""The parts of the workbench that fit models. They load answers, so they answer POST alone."""

import json
from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from analysis.classifiers.queries import Cell
from analysis.core.prediction.targets import MIN_PEOPLE, grouping_of
from analysis.fusion.charts import distribution, pooled
from analysis.fusion.forms import FusionForm, layout_of
from analysis.fusion.views import question_or_404
from analysis.fusion.workbench import Preview, preview_fusion, suggest_fusions
from analysis.prediction.charts import confusion_of
from surveys.core.errors import InputError
from surveys.core.question import Question
from surveys.models import MemberRole, Study
from surveys.web.access import StudyRequest, study_view


@require_POST
@study_view(MemberRole.ANALYST)
def preview(request: StudyRequest, study: Study, key: str) -> HttpResponse:
    form = FusionForm(question_or_404(study, key), [], request.POST)
    if form.is_valid():
        try:
            found = preview_fusion(study=study, question=form.question, groups=form.groups())
        except InputError as error:
            form.add_error(None, str(error))
        else:
            return render(request, "fusion/preview.html", _preview_context(form.question, found))
    return render(request, "fusion/preview.html", {"problems": form.problems()})


@require_POST
@study_view(MemberRole.ANALYST)
def suggestions(request: StudyRequest, study: Study, key: str) -> HttpResponse:
    question = question_or_404(study, key)
    found = suggest_fusions(study=study, question=question)
    layouts = [json.dumps(layout_of(question, each.groups)) for each in found]
    context = {"suggestions": list(zip(found, layouts, strict=True))}
    return render(request, "fusion/suggestions.html", context)


def _preview_context(question: Question, found: Preview) -> dict[str, Any]:
    stages = [(_("Original options"), found.before)]
    if grouping_of(found.groups):
        stages.append((_("These groups"), found.after))
    context: dict[str, Any] = {"preview": found, "min_people": MIN_PEOPLE, "figures": []}
    pools = pooled(question, found.groups, found.counts)
    if any(found.counts):
        context["figures"].append(distribution(_("Answers"), pools, found.counts, "accent"))
    if found.after:
        context["figures"].append(confusion_of(_("Confusion matrix"), pools, found.after.confusion))
        context["stages"] = [
            (name, scores, Cell(scores.accuracy, scores.baseline_accuracy).gain)
            for name, scores in stages
            if scores
        ]
    return context
