"""Pages of a big study wait for a worker to summarise it, so that no web thread is held up."""

from collections.abc import Callable, Sequence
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
    must_wait = _is_for_a_worker(request, summarise)
    if "HX-Request" in request.headers and must_wait != _is_polling(request):
        # The browser has the waiting page and needs the real one, or the other way round.
        return HttpResponseClientRefresh()
    if not must_wait:
        return None
    return _working_out(request, frame, _job_for(request, summarise))


def waiting_download(
    request: StudyRequest, needed: Sequence[summaries.Summarise], frame: str
) -> HttpResponseBase | None:
    """What to answer in place of a file. The waiting page ends in a link to it."""
    # A study keeps only so many, and the worker must not drop the first to store the last.
    kept = needed[: summaries.MOST_WITH_ARGUMENTS // 2]
    jobs = [_job_for(request, one) for one in kept if _is_for_a_worker(request, one)]
    if jobs or _is_polling(request):
        return _working_out(request, frame, next(iter(jobs), None))
    return None


def _working_out(request: StudyRequest, frame: str, job: Job | None) -> HttpResponseBase:
    return render(request, "partials/working_out.html", {"frame": frame, "job": job})


def _is_polling(request: StudyRequest) -> bool:
    return "Awaiting-Summary" in request.headers


def _job_for(request: StudyRequest, summarise: summaries.Summarise) -> Job:
    job = summaries.latest_job(request.study, summarise)
    # A failure is shown to whoever waited for it, and a new visit tries again.
    if job and (job.is_active or (_is_polling(request) and job.state == Job.State.FAILED)):
        return job
    return summaries.queue(request.study, summarise)


def _is_for_a_worker(request: StudyRequest, summarise: summaries.Summarise) -> bool:
    return (
        not summaries.stored_for_page(request, summarise)
        and summaries.is_slow(request.study)
        and has_bulk_worker()
    )
