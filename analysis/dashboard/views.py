from django.http import HttpResponse
from django.shortcuts import render

from analysis.classifiers.queries import training_status
from analysis.core.prediction.targets import MIN_PEOPLE
from analysis.dashboard.charts import sample_figures
from analysis.dashboard.queries import count_started, summarise_sample
from analysis.jobs import kinds, summaries
from analysis.jobs.state import job_state
from analysis.prediction.verdicts import headline
from surveys.core.question import Role
from surveys.models import MemberRole, Study
from surveys.studies.queries import pooled_questionnaire
from surveys.web.access import StudyRequest, study_view
from surveys.web.polling import is_unchanged


@study_view(MemberRole.VIEWER)
def overview(request: StudyRequest, study: Study) -> HttpResponse:
    sample = summaries.for_page(request, summarise_sample)
    counts = sample["counts"] | {"started": count_started(study)}
    model = job_state(kinds.TRAIN_LIVE, study).result
    shown = (study.revision, study.state, *counts.values(), model and model.finished_at.timestamp())
    stamp = "-".join(map(str, shown))
    if is_unchanged(request, stamp):
        return HttpResponse(status=204)
    counts["pass_rate"] = counts["passed"] / counts["finished"] if counts["finished"] else None
    asked = pooled_questionnaire(study)
    context = {
        "stamp": stamp,
        "has_checks": bool(asked.with_role(Role.ATTENTION) or asked.with_role(Role.REPEAT)),
        "counts": counts,
        "figures": sample_figures(sample, request.floor),
        "training": training_status(study),
        "headline": headline(study),
        "min_people": MIN_PEOPLE,
    }
    return render(request, "dashboard/overview.html", context)
