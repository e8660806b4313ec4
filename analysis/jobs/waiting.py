"""Pages of a big study wait for a worker to summarise it, so that no web thread is held up."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http.response import HttpResponseBase
from django.shortcuts import render
from django_htmx.http import HttpResponseClientRefresh

from analysis.jobs import summaries
from analysis.jobs.health import has_bulk_worker
from analysis.models import Job
from surveys.models import Study
from surveys.web.access import StudyRequest, View


def waits_for(summarise: summaries.Summarise, frame: str) -> Callable[[View], View]:
    """For a view that calls `summaries.for_page`. `frame` is a template with a `section` block."""

    def decorate(view: View) -> View:
        @wraps(view)
        def waiting(request: StudyRequest, study: Study, **kwargs: Any) -> HttpResponseBase:
            return waiting_page(request, summarise, frame) or view(request, study, **kwargs)

        return waiting

    return decorate


def waiting_page(
    request: StudyRequest, summarise: summaries.Summarise, frame: str
) -> HttpResponseBase | None:
    """What to answer in place of the page, if its summary is not ready."""
    study = request.study
    is_polling = "Awaiting-Summary" in request.headers
    must_wait = _is_for_a_worker(request, summarise)
    if "HX-Request" in request.headers and must_wait != is_polling:
        # The browser has the waiting page and needs the real one, or the other way round.
        return HttpResponseClientRefresh()
    if not must_wait:
        return None
    job = summaries.latest_job(study, summarise)
    # A failure is shown to whoever waited for it, and a new visit tries again.
    if not job or not (job.is_active or (is_polling and job.state == Job.State.FAILED)):
        job = summaries.queue(study, summarise)
    return render(request, "partials/working_out.html", {"frame": frame, "job": job})


def _is_for_a_worker(request: StudyRequest, summarise: summaries.Summarise) -> bool:
    return (
        not summaries.stored_for_page(request, summarise)
        and summaries.is_slow(request.study)
        and has_bulk_worker()
    )
