"""Each background job on a new study, which leaves the study ready for the other parts."""

import threading
import time
from collections.abc import Iterator

import psutil
from django.conf import settings
from django.db.models import QuerySet
from threadpoolctl import threadpool_limits

from analysis import sweep
from analysis.jobs import kinds, runner
from analysis.models import Job
from analysis.praise import judging
from analysis.quality import exclusions
from benchmarks.width.inputs import write_inputs
from benchmarks.width.measures import GRID_SAMPLE, JOBS, SLUG, Measure
from benchmarks.width.pages import one_more_finishes, signed_in
from surveys.core.instruments import load_template
from surveys.fieldwork.simulation import add_simulated
from surveys.models import Response, Study
from surveys.studies.services import create_study
from tests.study_pages import study_pages

SAMPLE_MEMORY_EVERY = 0.02
ONE_REVIEWED_IN = 20


def timed(name: str, queued: QuerySet[Job]) -> Measure:
    process, done = psutil.Process(), threading.Event()
    sizes = [process.memory_info().rss]

    def watch() -> None:
        while not done.wait(SAMPLE_MEMORY_EVERY):
            sizes.append(process.memory_info().rss)

    threading.Thread(target=watch, daemon=True).start()
    started = time.thread_time()
    runner.complete(queued)
    seconds = time.thread_time() - started
    done.set()
    if failed := queued.filter(state=Job.State.FAILED).first():
        raise RuntimeError(f"{failed}: {failed.message}")
    return Measure(JOBS, name, seconds, f"{max(sizes) / 2**20:.0f}")


def after_a_change(study: Study) -> Iterator[Measure]:
    sweep.queue_changed_studies()
    for kind in kinds.JOB_KINDS.values():
        if kind.after_change is not None:
            yield timed(kind.name, kind.jobs(study.slug))
    questions = study.jobs.filter(handler=kinds.TRAIN_GRID.name)
    ids = list(questions.order_by("id").values_list("id", flat=True))
    yield timed(kinds.TRAIN_GRID.name, questions.filter(pk__in=ids[:: len(ids) // GRID_SAMPLE + 1]))
    runner.cancel(study.jobs.all())


def warm_up() -> None:
    """A worker imports its libraries and loads its compiled kernels only once."""
    study = create_study(slug="warm-up", questionnaire=load_template("persense"), owner=None)
    add_simulated(study=study, people=60)
    list(after_a_change(study))
    study.delete()
    # The built-in judge is fitted on first use, and then kept in the data folder.
    list(judging.judge_acts(acts=["help a neighbour"]))


def measure_jobs(people: int, seed: int) -> Iterator[Measure]:
    # As if they had taken the survey, so that others may join them and a target counts them.
    Response.objects.update(source=Response.Source.SURVEY)
    Study.objects.update(has_simulated=False, target_completes=2 * people, revision=0)
    warm_up()
    threadpool_limits(1)
    study = Study.objects.get(slug=SLUG)
    ids = list(study.responses.values_list("id", flat=True))[::ONE_REVIEWED_IN]
    exclusions.review(study=study, response_ids=ids, decision=Response.Review.EXCLUDE, user=None)
    study_pages(study, signed_in())
    one_more_finishes(seed)
    yield from after_a_change(study)
    again = runner.enqueue(kinds.ASSESS, subject=SLUG, study=study)
    yield timed("assessments.assess, again", Job.objects.filter(pk=again.pk))
    write_inputs(settings.DATA_DIR, people, seed)
