from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from analysis.classifiers.queries import training_status
from analysis.training.services import cancel_training, request_training
from surveys.models import MemberRole, Study
from surveys.web.access import StudyRequest, study_view


@require_http_methods(["GET", "POST"])
@study_view(MemberRole.VIEWER, MemberRole.ANALYST)
def training(request: StudyRequest, study: Study) -> HttpResponse:
    if "cancel" in request.POST:
        cancel_training(study=study, user=request.user)
    elif request.method == "POST":
        request_training(study=study, models="all", user=request.user)
    if "HX-Request" not in request.headers:
        return redirect("classifiers", study.slug)
    return render(request, "training/status.html", {"training": training_status(study)})
