"""Each background job on a new study, which leaves the study ready for the other parts."""

import threading
import time
from collections.abc import Iterator

import psutil
from django.conf import settings
from django.db.models import QuerySet
from threadpoolctl import threadpool_limits

from analysis import sweep
from analysis.core.text.simulation import simulate_writing
from analysis.jobs import kinds, runner, summaries
from analysis.models import Job, Run
from analysis.praise import judging
from analysis.quality import exclusions
from analysis.quality.queries import summarise_quality
from benchmarks.width.inputs import write_inputs
from benchmarks.width.measures import GRID_SAMPLE, JOBS, SLUG, Measure, count_texts
from benchmarks.width.pages import one_more_finishes, signed_in
from benchmarks.width.survey import DIARY
from surveys.core.instruments import load_template
from surveys.core.scores import scale_scores
from surveys.fieldwork.simulation import add_simulated
from surveys.models import Response, Study, TextSample
from surveys.studies import responses
from surveys.studies.datasets import load_dataset
from surveys.studies.services import create_study
from tests.study_pages import study_pages

SAMPLE_MEMORY_EVERY = 0.02
ONE_REVIEWED_IN = 20
# Beside those that follow a change. The other kinds are timed with the step that starts them.
QUEUED_HERE = (
    *(kinds.TRAIN_GRID, kinds.PLAN_GRID_LATER, kinds.SUMMARISE),
    *(kinds.CLEAR_LEFTOVERS, kinds.ADD_DEMO_TEXT),
)


def timed(name: str, jobs: QuerySet[Job]) -> Measure:
    if not jobs.filter(state=Job.State.QUEUED).exists():
        raise RuntimeError(f"No job {name} was queued.")
    process, done = psutil.Process(), threading.Event()
    sizes = [process.memory_info().rss]

    def watch() -> None:
        while not done.wait(SAMPLE_MEMORY_EVERY):
            sizes.append(process.memory_info().rss)

    threading.Thread(target=watch, daemon=True).start()
    started = time.process_time()
    runner.complete(jobs)
    seconds = time.process_time() - started
    done.set()
    if failed := jobs.filter(state=Job.State.FAILED).first():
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
    yield timed(kinds.PLAN_GRID_LATER.name, queued(kinds.PLAN_GRID_LATER, study))
    runner.cancel(study.jobs.all())


def queued(kind: kinds.JobKind, study: Study) -> QuerySet[Job]:
    return Job.objects.filter(pk=runner.enqueue(kind, subject=study.slug, study=study).pk)


def warm_up() -> Iterator[Measure]:
    """A worker imports its libraries and loads its compiled kernels only once."""
    study = create_study(slug="warm-up", questionnaire=load_template("persense"), owner=None)
    add_simulated(study=study, people=60)
    list(after_a_change(study))
    yield timed(f"{kinds.ADD_DEMO_TEXT.name}, 60 people", queued(kinds.ADD_DEMO_TEXT, study))
    study.delete()


def let_some_write(study: Study, count: int, seed: int) -> None:
    TextSample.objects.all().delete()
    writers = load_dataset(study, responses.included(study)).take(slice(count))
    scores = {trait: scale_scores(writers)[trait] for trait in "OCEAN"}
    TextSample.objects.bulk_create(
        TextSample(response_id=pk, question_key=DIARY.key, text=text)
        for pk, text in zip(
            writers.response_ids.tolist(), simulate_writing(scores, seed=seed), strict=True
        )
    )


def measure_jobs(people: int, seed: int) -> Iterator[Measure]:
    # As if they had taken the survey, so that others may join them and a target counts them.
    Response.objects.update(source=Response.Source.SURVEY)
    Study.objects.update(has_simulated=False, target_completes=2 * people, revision=0)
    yield from warm_up()
    threadpool_limits(1)
    study = Study.objects.get(slug=SLUG)
    ids = list(study.responses.values_list("id", flat=True))[::ONE_REVIEWED_IN]
    exclusions.review(study=study, response_ids=ids, decision=Response.Review.EXCLUDE, user=None)
    let_some_write(study, count_texts(people), seed)
    study_pages(study, signed_in())
    one_more_finishes(seed)
    yield from after_a_change(study)
    yield timed(f"{kinds.ASSESS.name}, again", queued(kinds.ASSESS, study))
    study.summaries.filter(name__endswith=summarise_quality.__name__).delete()
    waited_for = summaries.queue(study, summarise_quality)
    yield timed(kinds.SUMMARISE.name, Job.objects.filter(pk=waited_for.pk))
    yield timed(kinds.CLEAR_LEFTOVERS.name, queued(kinds.CLEAR_LEFTOVERS, study))
    # With part of a grid stored, a bundle would first finish it.
    study.runs.filter(kind=Run.Kind.PAPER).delete()
    write_inputs(settings.DATA_DIR, people, seed)
    # The built-in judge is fitted on first use, and then kept in the data folder.
    list(judging.judge_acts(acts=["help a neighbour"]))
