"""Keeping the grid up to date: a planning job, then one job per question that has changed."""

from collections import defaultdict
from collections.abc import Callable
from datetime import timedelta
from functools import partial

from django.db.models import Q
from django.utils import timezone

from analysis.classifiers.recent_data import recent_data
from analysis.core.grid.settings import RECIPE, approximations
from analysis.core.metrics import Scores
from analysis.core.model_names import PAPER_CLASSIFIER_NAMES
from analysis.core.prediction.targets import Target
from analysis.jobs import kinds, runner
from analysis.models import Evaluation, Job, Run
from analysis.prediction import runs
from analysis.prediction.data import TrainingData
from surveys.models import Study

# While people keep arriving, retraining waits this long after the previous run.
DEBOUNCE = timedelta(seconds=30)


def plan(job: Job) -> None:
    """Queue every question whose results are out of date."""
    _plan(job, hold_back=False)


def after_change(job: Job) -> None:
    """Queue questions without results now. Delay the rest if training is active or just ended."""
    recent = Q(state__in=Job.ACTIVE) | Q(finished_at__gt=timezone.now() - DEBOUNCE)
    rounds = runner.study_of(job).jobs.filter(recent, handler=kinds.TRAIN_GRID.name)
    _plan(job, hold_back=rounds.exists())


def catch_up(job: Job) -> None:
    """Queue the questions that `after_change` delayed, once no training job is active."""
    study = runner.study_of(job)
    if study.jobs.filter(handler=kinds.TRAIN_GRID.name, state__in=Job.ACTIVE).exists():
        with runner.finishing(job):
            _plan_again_later(study)
    else:
        plan(job)


def train_question(job: Job) -> None:
    """Train on the answers as they are now, however long ago the job was queued."""
    study, key = runner.study_of(job), job.arguments["key"]
    with recent_data(study) as data:
        if key not in data.keys:
            return
        target = data.target(key, fused=job.arguments["fused"])
        stored = study.evaluations.filter(
            question_key=key, grouping=target.grouping, model__in=PAPER_CLASSIFIER_NAMES
        )
        if stored.filter(fingerprint=_fingerprint(data, target)).exists():
            return
        scores = _score(data, target, partial(runner.report, job)) if target.trainable else {}
        with runner.finishing(job):
            _store(study, data, [(target, scores)])


def queue_question(study: Study, key: str, *, fused: bool, first: bool) -> Job:
    return runner.enqueue(
        kinds.TRAIN_GRID,
        subject=_subject(study, key, fused),
        study=study,
        arguments={"key": key, "fused": fused},
        backlog=not first,
    )


def is_up_to_date(study: Study) -> bool:
    stored = _stored_results(study)
    with recent_data(study) as data:
        return all(
            _is_current(stored[key, target.grouping], data, target)
            for key in data.keys
            for target in data.before_and_after(key)
        )


def stale_questions(study: Study) -> set[str]:
    """The keys whose stored scores, under the current grouping, are from other answers."""
    if not (stored := _stored_results(study)):
        return set()
    with recent_data(study) as data:
        return {
            target.question.key
            for target in map(data.target, data.keys)
            if (rows := stored[target.question.key, target.grouping])
            and not _is_current(rows, data, target)
        }


def _is_current(rows: list[Evaluation], data: TrainingData, target: Target) -> bool:
    return bool(rows) and rows[0].fingerprint == _fingerprint(data, target)


def _plan(job: Job, *, hold_back: bool) -> None:
    study = runner.study_of(job)
    with recent_data(study) as data:
        # Read before the results: a job that ends in between then counts as still running.
        active = study.jobs.filter(handler=kinds.TRAIN_GRID.name, state__in=Job.ACTIVE)
        states = set(active.values_list("subject", "state"))
        stored = _stored_results(study)
        too_few, due, waiting = [], [], False
        for target in (target for key in data.keys for target in data.before_and_after(key)):
            rows = stored.pop((target.question.key, target.grouping), [])
            subject = _subject(study, target.question.key, bool(target.grouping))
            # A running job may be about to store results for older answers.
            running = (subject, Job.State.RUNNING) in states
            current = _is_current(rows, data, target)
            if (current and not running) or (subject, Job.State.QUEUED) in states:
                continue
            untrained = not rows or rows[0].accuracy is None
            if not target.trainable and not running:
                too_few.append(target)
            elif hold_back and not untrained:
                waiting = True
            else:
                due.append((target, untrained))
        with runner.finishing(job):
            # What is left belongs to fusions that have been replaced or undone.
            for rows in stored.values():
                Evaluation.objects.filter(pk__in=[row.pk for row in rows]).delete()
            _store(study, data, [(target, {}) for target in too_few])
            for target, untrained in due:
                # Someone is waiting to see a new fusion, so that goes first.
                fused = bool(target.grouping)
                queue_question(study, target.question.key, fused=fused, first=fused and untrained)
            if waiting:
                _plan_again_later(study)


def _stored_results(study: Study) -> dict[tuple[str, str], list[Evaluation]]:
    stored = defaultdict(list)
    for row in study.evaluations.filter(model__in=PAPER_CLASSIFIER_NAMES).defer("details"):
        stored[row.question_key, row.grouping].append(row)
    return stored


def _plan_again_later(study: Study) -> None:
    runner.enqueue(
        kinds.PLAN_GRID_LATER, subject=study.slug, study=study, delay=DEBOUNCE.total_seconds()
    )


def _score(
    data: TrainingData, target: Target, on_progress: Callable[[float], None]
) -> dict[str, Scores]:
    # Imported here, so that planning and a `train` with nothing to do need no Numba.
    from analysis.core.grid.classifiers import score_classifiers

    items = data.overlap.leave_out(data.items, target.question)
    return score_classifiers(items, target, seed=data.seed, on_progress=on_progress)


def _store(
    study: Study, data: TrainingData, results: list[tuple[Target, dict[str, Scores]]]
) -> None:
    if not results:
        return
    same_inputs = study.runs.filter(kind=Run.Kind.PAPER, revision=data.revision, seed=data.seed)
    run = same_inputs.last() or runs.start_run(study=study, kind=Run.Kind.PAPER, data=data)
    run.finished_at = timezone.now()
    run.save(update_fields=["finished_at"])
    evaluations = []
    for target, scores in results:
        fingerprint, people = _fingerprint(data, target), int(target.answered.sum())
        evaluations += [
            runs.build_evaluation(
                run=run,
                target=target,
                model=model,
                fingerprint=fingerprint,
                scores=scores.get(model),
                details={"approximations": approximations(model, people) if scores else []},
            )
            for model in PAPER_CLASSIFIER_NAMES
        ]
    runs.store_evaluations(evaluations)
    study.runs.filter(kind=Run.Kind.PAPER, evaluations=None).delete()


def _fingerprint(data: TrainingData, target: Target) -> str:
    return target.fingerprint(f"{data.inputs_digest} {data.overlap.of(target.question)} {RECIPE}")


def _subject(study: Study, key: str, fused: bool) -> str:
    return f"{study.slug} {'fused' if fused else 'original'} {key}"
