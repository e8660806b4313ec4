from django.contrib import messages
from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_http_methods

from analysis.exports.services import Download, attachment
from analysis.viewers import releases, steps
from surveys.core.errors import InputError
from surveys.models import MemberRole, Study
from surveys.studies import audit
from surveys.web.access import StudyRequest, study_view
from surveys.web.floor import require_floor


@require_GET
@study_view(MemberRole.VIEWER, checks_floor_itself=True)
def kept_report(request: StudyRequest, study: Study) -> HttpResponseBase:
    require_floor(study, request.role)
    if not (kept := steps.kept_report(study)):
        return redirect("exports", study.slug)
    audit.record(study=study, user=request.user, action="export", detail="viewers' report")
    name, content = f"{study.slug}-report.html", iter([kept.html.encode()])
    return attachment(Download(name, "text/html; charset=utf-8", content))


@require_http_methods(["GET", "POST"])
@study_view(MemberRole.OWNER)
def viewers(request: StudyRequest, study: Study) -> HttpResponse:
    if request.method == "POST":
        try:
            releases.release(study=study, seen=request.POST.get("held", ""), user=request.user)
        except InputError as error:
            messages.error(request, str(error))
        else:
            messages.success(request, _("The present results are released to viewers."))
        return redirect("team_viewers", study.slug)
    context = {"held": releases.on_hold(study), "results_lag": steps.results_lag(study)}
    return render(request, "viewers/viewers.html", context)
