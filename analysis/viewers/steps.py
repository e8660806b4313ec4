"""Viewers' results advance in steps.

Two means that differ by one person give that person's answer away. So a viewer sees results only
if they are of people whom viewers have seen before, or differ from every such sample by ten people
or more, both overall and among those who were shown each question. Arrivals, exclusions and
erasures all count. Simulated people have nothing to hide.
"""

from copy import copy

from django.db import transaction

from analysis.classifiers.services import stale_questions
from analysis.jobs import kinds, runner
from analysis.jobs.state import job_state
from analysis.models import Job
from analysis.models.viewers import KeptReport, ShownSample
from analysis.prediction.plans import real_finishers
from analysis.quality.exclusions import apply_rules
from analysis.viewers.samples import Sample, sample_of
from surveys.models import Study
from surveys.studies.revisions import lock_study
from surveys.web.floor import ResultsHeld

# While one of these is active, some stored results may be of an earlier sample.
RETRAINING = (
    *kinds.TRAIN_GRID.with_planners,
    *(k.name for k in (kinds.EXPLAIN, kinds.TRAIN_UNFILTERED, kinds.PLAN_TEXT, kinds.TRAIN_TEXT)),
)


def require_step(study: Study) -> None:
    """Raise `ResultsHeld` unless viewers may see the results of `study.revision`."""
    if study.shown_samples.filter(revision=study.revision).exists():
        return
    if not real_finishers(study).exists():
        return
    apply_rules(study=study)
    sample = sample_of(study)
    shown, is_too_close = _compare(study, sample)
    if is_too_close or results_lag(study):
        raise ResultsHeld(is_retraining=not is_too_close, kept=kept_report(study))
    with transaction.atomic():
        lock_study(now := copy(study))
        # Another viewer may have taken a step meanwhile, but only to this same revision.
        if now.revision != study.revision:
            raise ResultsHeld(is_retraining=True, kept=kept_report(study))
        if not study.shown_samples.filter(revision=study.revision).exists():
            shown = shown or unsaved(study, sample)
            shown.revision = study.revision
            shown.save()
            runner.enqueue(kinds.KEEP_REPORT, subject=study.slug, study=study)


def held_sample(study: Study) -> Sample | None:
    """The present sample, if it has changed by too few people for viewers to see it."""
    if not study.shown_samples.exists():
        return None
    sample = sample_of(study)
    return sample if _compare(study, sample)[1] else None


def kept_report(study: Study) -> KeptReport | None:
    kept = KeptReport.objects.filter(study=study).exclude(pk__in=KeptReport.with_erased())
    return kept.defer("html").first()


def unsaved(study: Study, sample: Sample) -> ShownSample:
    return ShownSample(study=study, ids=sample.packed(), **_sizes(sample))


def _sizes(sample: Sample) -> dict[str, int]:
    return {"finished": len(sample.finished), "analysed": len(sample.analysed)}


def _compare(study: Study, sample: Sample) -> tuple[ShownSample | None, bool]:
    """This sample if it was shown before, and otherwise whether one that was is too like it."""
    for shown in study.shown_samples.filter(**_sizes(sample)):
        if Sample.unpacked(shown.ids).digest == sample.digest:
            return shown, False
    newest_first = study.shown_samples.order_by("-id").values_list("ids", flat=True)
    return None, any(sample.is_too_like(Sample.unpacked(ids)) for ids in newest_first)


def results_lag(study: Study) -> bool:
    """Whether a page could show a model of some other sample beside figures of this one."""
    if not (study.runs.exists() or study.text_models.exists()):
        return False
    stored = (job_state(kind, study) for kind in (kinds.TRAIN_LIVE, kinds.TRAIN_UNFILTERED))
    return (
        any(state.result and state.stale for state in stored)
        or study.jobs.filter(handler__in=RETRAINING, state__in=Job.ACTIVE).exists()
        or (job_state(kinds.EXPLAIN, study).has_stopped and study.explanations.exists())
        or bool(stale_questions(study))
    )
