"""The table of job kinds. To add background work, write its function and register it here."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet

from analysis.models import Job, Lane, Run
from analysis.models.quality import Screening, UnfilteredHeadline
from surveys.models import Study

Results = Callable[[Study], QuerySet[Any]]


@dataclass(frozen=True)
class JobKind:
    """Functions are named by dotted path, so that they load only in the process that runs them."""

    # Stored in `Job.handler`, so it cannot change without a migration.
    name: str
    # Takes the Job, computes, and stores its results inside `runner.finishing(job)`.
    function: str
    lane: Lane = Lane.BULK
    # Its cost grows with the square of a study's width; see analysis.jobs.lanes.
    fits_live_model: bool = False
    # If set, each change to a study queues the job, to start this many seconds later.
    after_change: float | None = None
    # A study's stored results, oldest first. Each row has the `revision` it was computed from.
    results: Results | None = None
    # Takes the study. For results that a new revision may leave valid, and so does not replace.
    is_up_to_date: str = ""
    # Takes the study, and drops results that include an erased person if the job has failed.
    # An erasure also restarts every running job of the study.
    on_erasure: str = ""
    # The kind that this one queues. Their jobs share one state.
    plans: "JobKind | None" = None

    def jobs(self, subject: object) -> QuerySet[Job]:
        """The jobs of this kind on one subject, oldest first."""
        return Job.objects.filter(handler=self.name, subject=str(subject)).order_by("id")

    @property
    def with_planners(self) -> list[str]:
        """This kind's name, and the names of those that queue it."""
        return [self.name, *(kind.name for kind in JOB_KINDS.values() if kind.plans is self)]


JOB_KINDS: dict[str, JobKind] = {}


def register(name: str, function: str, **options: Any) -> JobKind:
    JOB_KINDS[name] = JobKind(name, function, **options)
    return JOB_KINDS[name]


def _finished_runs(kind: Run.Kind) -> Results:
    return lambda study: (
        study.runs.filter(kind=kind).exclude(finished_at=None).order_by("finished_at")
    )


# Jobs that a change calls for at the same moment run in the order in which they stand here.

ASSESS = register(
    "assessments.assess",
    "analysis.quality.assessments.assess",
    after_change=0,
    results=lambda study: Screening.objects.filter(study=study, revision__gt=0),
)
TRAIN_LIVE = register(
    "live.train_live",
    "analysis.prediction.live.train_live",
    lane=Lane.QUICK,
    fits_live_model=True,
    after_change=0,
    results=_finished_runs(Run.Kind.LIVE),
    on_erasure="analysis.training.erasure.drop_results_with_erased",
)
EXPLAIN = register(
    "explaining.explain_study",
    "analysis.prediction.explaining.explain_study",
    fits_live_model=True,
    after_change=3,
)
REFRESH_SUMMARIES = register("summaries.refresh", "analysis.jobs.summaries.refresh", after_change=0)
SUMMARISE = register("summaries.for_page", "analysis.jobs.summaries.summarise_for_page")
TRAIN_UNFILTERED = register(
    "unfiltered.train_on_everyone",
    "analysis.quality.unfiltered.train_on_everyone",
    fits_live_model=True,
    after_change=10,
    results=lambda study: UnfilteredHeadline.objects.filter(study=study),
)

TRAIN_GRID = register(
    "grid.train_question",
    "analysis.classifiers.services.train_question",
    results=_finished_runs(Run.Kind.PAPER),
    is_up_to_date="analysis.classifiers.services.is_up_to_date",
    on_erasure="analysis.training.erasure.drop_results_with_erased",
)
PLAN_GRID = register("grid.plan", "analysis.classifiers.services.plan", plans=TRAIN_GRID)
PLAN_GRID_AFTER_CHANGE = register(
    "grid.after_change",
    "analysis.classifiers.services.after_change",
    after_change=0,
    plans=TRAIN_GRID,
)
PLAN_GRID_LATER = register(
    "grid.catch_up", "analysis.classifiers.services.catch_up", plans=TRAIN_GRID
)

KEEP_REPORT = register("viewers.keep_report", "analysis.viewers.reports.keep_report")

PREVIEW_UPLOAD = register(
    "imports.preview_upload", "analysis.uploads.services.preview_upload", lane=Lane.QUICK
)
IMPORT_UPLOAD = register(
    "imports.import_upload", "analysis.uploads.services.import_upload", lane=Lane.QUICK
)
CLEAR_LEFTOVERS = register("imports.clear_leftovers", "analysis.uploads.services.clear_leftovers")

TRAIN_TEXT = register("text_training.train", "analysis.text.training.train")
PLAN_TEXT = register(
    "text_training.refresh_study", "analysis.text.training.refresh_study", after_change=10
)
COMPARE_TEXT = register("text_training.compare", "analysis.text.training.compare")
ESTIMATE_TEXTS = register(
    "text_estimating.estimate_batch", "analysis.text.estimating.estimate_batch"
)
ADD_DEMO_TEXT = register("demo.add_text_model", "analysis.text.answers.add_text_model")

INDEX_CORPUS = register("praise_corpus.index_files", "analysis.praise.corpora.index_files")
CLEAR_CORPUS = register("praise_corpus.clear_discarded", "analysis.praise.corpora.clear_discarded")
JUDGE_LIST = register("praise_lists.judge_list", "analysis.praise.lists.judge_list")
REFIT_JUDGE = register("praise_judges.refit_judge", "analysis.praise.refitting.refit_judge")
