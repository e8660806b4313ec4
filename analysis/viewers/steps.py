"""Viewers' results advance in steps.

Two means that differ by one person give that person's answer away. So a viewer sees results only
if they are of people whom viewers have seen before, or differ from every such sample by ten people
or more. Arrivals, exclusions and erasures all count. Simulated people have nothing to hide.
"""

from collections.abc import Mapping
from copy import copy

import numpy as np
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q

from analysis.classifiers.services import stale_questions
from analysis.core.arrays import pack, unpack
from analysis.jobs import kinds, runner
from analysis.jobs.state import job_state
from analysis.models import Job
from analysis.models.viewers import KeptReport, ShownSample
from analysis.quality.exclusions import apply_rules
from surveys.core.small_groups import SMALLEST_GROUP
from surveys.models import Response, Study
from surveys.studies import audit, responses
from surveys.studies.revisions import lock_study
from surveys.web.floor import ResultsHeld

Sample = Mapping[str, np.ndarray]
# While one of these is active, some stored results may be of an earlier sample.
RETRAINING = (
    *kinds.TRAIN_GRID.with_planners,
    *(k.name for k in (kinds.EXPLAIN, kinds.TRAIN_UNFILTERED, kinds.PLAN_TEXT, kinds.TRAIN_TEXT)),
)


def require_step(study: Study) -> None:
    """Raise `ResultsHeld` unless viewers may see the results of `study.revision`."""
    if study.shown_samples.filter(revision=study.revision).exists():
        return
    if not responses.finished(study).exclude(source=Response.Source.SIMULATED).exists():
        return
    apply_rules(study=study)
    sample = _sample_of(study)
    shown, is_too_close = _compare(study, sample)
    if is_too_close or _results_lag(study):
        raise ResultsHeld(is_retraining=not is_too_close, kept=kept_report(study))
    with transaction.atomic():
        lock_study(now := copy(study))
        # Another viewer may have taken a step meanwhile, but only to this same revision.
        if now.revision != study.revision:
            raise ResultsHeld(is_retraining=True, kept=kept_report(study))
        if not study.shown_samples.filter(revision=study.revision).exists():
            shown = shown or _unsaved(study, sample)
            shown.revision = study.revision
            shown.save()
            runner.enqueue(kinds.KEEP_REPORT, subject=study.slug, study=study)


def is_held(study: Study) -> bool:
    """Whether the study has changed by too few people for viewers to see it."""
    return (
        study.shown_samples.exists()
        and not study.shown_samples.filter(revision=study.revision).exists()
        and _compare(study, _sample_of(study))[1]
    )


def release(*, study: Study, user: User | None) -> None:
    """An owner's decision to let viewers see the present sample, however little it has changed."""
    apply_rules(study=study)
    sample = _sample_of(study)
    if _compare(study, sample)[1]:
        with transaction.atomic():
            _unsaved(study, sample).save()
            detail = f"results of {len(sample['analysed'])} people, in a step of fewer than ten"
            audit.record(study=study, user=user, action="show viewers", detail=detail)


def kept_report(study: Study) -> KeptReport | None:
    kept = KeptReport.objects.filter(study=study).exclude(pk__in=KeptReport.with_erased())
    return kept.defer("html").first()


def _sample_of(study: Study) -> Sample:
    real = responses.finished(study).exclude(source=Response.Source.SIMULATED)
    rows = np.array(real.values_list("id", "included"), dtype=np.int64).reshape(-1, 2)
    return {"finished": np.sort(rows[:, 0]), "analysed": np.sort(rows[rows[:, 1] == 1, 0])}


def _unsaved(study: Study, sample: Sample) -> ShownSample:
    counts = {group: len(ids) for group, ids in sample.items()}
    gaps = {group: np.diff(ids, prepend=0) for group, ids in sample.items()}
    return ShownSample(study=study, ids=pack(gaps, compress=True), **counts)


def _compare(study: Study, sample: Sample) -> tuple[ShownSample | None, bool]:
    """This sample if it was shown before, and otherwise whether one that was is too like it."""
    reach, alike = SMALLEST_GROUP - 1, Q()
    for group, ids in sample.items():
        alike |= Q(**{f"{group}__range": (len(ids) - reach, len(ids) + reach)})
    is_too_close = False
    for shown in study.shown_samples.filter(alike):
        before = {group: gaps.cumsum() for group, gaps in unpack(shown.ids).items()}
        changed = [len(np.setxor1d(before[group], ids, True)) for group, ids in sample.items()]
        if not any(changed):
            return shown, False
        is_too_close |= any(0 < people < SMALLEST_GROUP for people in changed)
    return None, is_too_close


def _results_lag(study: Study) -> bool:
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
