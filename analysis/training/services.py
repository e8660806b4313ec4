"""Starting, finishing and stopping a study's training on request."""

import os
import threading
from collections.abc import Callable
from contextlib import closing, suppress

from django.contrib.auth.models import User
from django.db import InterfaceError, OperationalError, connection, transaction
from django.db.models import Max, Q, QuerySet
from django.utils import timezone

from analysis.classifiers.services import queue_question
from analysis.core.model_names import MODEL_CHOICES
from analysis.jobs import kinds, runner
from analysis.jobs.state import job_state
from analysis.models import Job
from analysis.prediction import live
from analysis.prediction.data import current_fusions
from analysis.quality.exclusions import apply_rules
from analysis.training import erasure
from surveys.core.errors import InputError
from surveys.models import Study
from surveys.studies import audit
from surveys.studies.revisions import lock_study

PROGRESS_SECONDS = 2


def request_training(*, study: Study, models: str = "all", user: User | None = None) -> list[Job]:
    """Queue the work. Results that are already up to date are not computed again.

    The live model is always included, since its verdicts are shown with every model's results.
    """
    if models not in MODEL_CHOICES:
        raise InputError(f"{models!r} is not one of: {', '.join(MODEL_CHOICES)}.")
    apply_rules(study=study)
    with transaction.atomic():
        queued = [live.queue_live(study=study)]
        if models != "live":
            queued.append(runner.enqueue(kinds.PLAN_GRID, subject=study.slug, study=study))
        # Nothing else starts these again until the study changes, and viewers wait for them.
        for kind in (kinds.EXPLAIN, kinds.TRAIN_UNFILTERED):
            if job_state(kind, study).has_stopped:
                runner.enqueue(kind, subject=study.slug, study=study)
        audit.record(study=study, user=user, action="train", detail=f"{models} models")
    return queued


@transaction.atomic
def cancel_training(*, study: Study, user: User | None = None) -> int:
    """Stop what is queued or running, and say how many jobs that was.

    Stored results stay, unless they include someone who has since withdrawn.
    """
    lock_study(study)
    handlers = [kinds.TRAIN_LIVE.name, *kinds.TRAIN_GRID.with_planners]
    cancelled = runner.cancel(study.jobs.filter(handler__in=handlers))
    if cancelled:
        audit.record(study=study, user=user, action="cancel training")
        erasure.drop_results_with_erased(study)
    return cancelled


def train_now(
    *,
    study: Study,
    models: str = "all",
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> None:
    """For commands: train here on every core, beside any workers, and return when done."""
    started = timezone.now()
    for job in request_training(study=study, models=models):
        runner.run_now(job)
    if models != "live":
        this_round = Q(state__in=Job.ACTIVE) | Q(finished_at__gte=started)
        questions = study.jobs.filter(this_round, handler=kinds.TRAIN_GRID.name)
        # Do not wait for retraining that is queued for people who arrive meanwhile.
        if last := questions.aggregate(last=Max("pk"))["last"]:
            _complete_on_all_cores(questions.filter(pk__lte=last), on_progress)
    if models == "all":
        for kind in (kinds.EXPLAIN, kinds.TRAIN_UNFILTERED):
            runner.run_now(runner.enqueue(kind, subject=study.slug, study=study))


def retrain_question(*, study: Study, key: str) -> None:
    """For commands: update the live model, and the classifiers of this question alone."""
    apply_rules(study=study)
    runner.run_now(live.queue_live(study=study))
    for fused in (False, True) if key in current_fusions(study) else (False,):
        runner.run_now(queue_question(study, key, fused=fused, first=True))


def _complete_on_all_cores(
    questions: QuerySet[Job], on_progress: Callable[[int, int], None]
) -> None:
    """Threads suffice, since the kernels release the interpreter's lock."""
    from threadpoolctl import threadpool_limits

    # Loaded first, so that the limit reaches its BLAS and results match a worker's.
    import analysis.core.grid.classifiers  # noqa: F401

    def work(stopping: threading.Event) -> None:
        # The main thread runs the remaining jobs, and reports the error if it recurs.
        with closing(connection), suppress(OperationalError, InterfaceError):
            runner.drain(questions, stopping)

    total = questions.count()
    # Other threads' connections cannot see jobs that this one has yet to commit.
    count = 0 if connection.in_atomic_block else min(_cores(), total)
    with threadpool_limits(1), runner.handing_back() as stopping:
        threads = [
            threading.Thread(target=work, args=[stopping], daemon=True) for _ in range(count)
        ]
        for thread in threads:
            thread.start()
        for thread in threads:
            while thread.is_alive():
                thread.join(PROGRESS_SECONDS)
                on_progress(questions.filter(state=Job.State.DONE).count(), total)
        runner.complete(questions)
    if stopped := questions.exclude(state=Job.State.DONE).first():
        failed = stopped.state == Job.State.FAILED
        raise InputError(stopped.message if failed else "Training was cancelled.")


def _cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def bring_up_to_date(*, study: Study) -> None:
    """For commands: retrain now if the study has changed, with or without a worker."""
    apply_rules(study=study)
    state = job_state(kinds.TRAIN_LIVE, study)
    if state.stale or not state.result:
        runner.run_now(live.queue_live(study=study))
