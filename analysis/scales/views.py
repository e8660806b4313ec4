from django.http import Http404, HttpResponse
from django.shortcuts import render

from analysis.jobs import summaries
from analysis.jobs.waiting import waits_for
from analysis.scales import charts
from analysis.scales.queries import summarise_scales
from analysis.scales.small_groups import above_floor
from surveys.core.scores import MIN_ANSWERED_SHARE
from surveys.models import MemberRole, Study
from surveys.web.access import StudyRequest, study_view


@study_view(MemberRole.VIEWER)
@waits_for(summarise_scales, "scales/base.html")
def reliability(request: StudyRequest, study: Study) -> HttpResponse:
    summary = above_floor(summaries.for_page(request, summarise_scales), request.floor)
    figures = (charts.alpha_chart(summary["scales"]), charts.correlation_chart(summary))
    context = summary | {
        "figures": [figure for figure in figures if figure],
        "doubted": summary["scales"],
        "least_answered": MIN_ANSWERED_SHARE,
    }
    return render(request, "scales/reliability.html", context)


@study_view(MemberRole.VIEWER)
@waits_for(summarise_scales, "scales/base.html")
def structure(request: StudyRequest, study: Study) -> HttpResponse:
    summary = above_floor(summaries.for_page(request, summarise_scales), request.floor)
    found = summary["structure"]
    rotation = "varimax" if request.GET.get("rotation") == "varimax" else "oblimin"
    context = summary | {"rotation": rotation}
    if "obstacle" not in found:
        context |= {
            "scree": charts.scree_chart(found),
            "loadings": charts.loading_chart(found, rotation),
            "between": charts.factor_correlation_chart(found) if rotation == "oblimin" else None,
        }
    return render(request, "scales/structure.html", context)


@study_view(MemberRole.VIEWER)
@waits_for(summarise_scales, "scales/base.html")
def scale(request: StudyRequest, study: Study, key: str) -> HttpResponse:
    summary = above_floor(summaries.for_page(request, summarise_scales), request.floor)
    if not (chosen := next((one for one in summary["scales"] if one["scale"] == key), None)):
        raise Http404
    context = {
        "chosen": chosen,
        "doubted": [chosen],
        "figure": charts.distribution_chart(chosen, request.floor),
    }
    return render(request, "scales/scale.html", summary | context)
