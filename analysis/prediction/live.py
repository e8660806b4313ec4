"""Retraining the live model, and giving each question its verdict."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
from django.utils import timezone
from threadpoolctl import threadpool_limits

from analysis.core.metrics import calibration, mean_interval
from analysis.core.model_names import LIVE
from analysis.core.prediction import live, verdicts
from analysis.core.prediction.fair_models import fairly_held_out
from analysis.core.prediction.ladder import skills_beyond
from analysis.core.prediction.numeric import Outcome
from analysis.core.prediction.numeric_figures import describe_fit
from analysis.core.prediction.significance import LinkEvidence, weigh_evidence
from analysis.core.prediction.targets import Target
from analysis.jobs import kinds, runner
from analysis.models import Evaluation, Job, Run
from analysis.models.served import ServedModel
from analysis.prediction import runs, serving
from analysis.prediction.data import TrainingData, load_training_data
from analysis.prediction.plans import stopping_of
from surveys.models import Study

# More would not change the plot, and sorting them would slow a large study.
MOST_CALIBRATION_POINTS = 100_000

Rows = dict[tuple[str, str], Evaluation]


def queue_live(*, study: Study) -> Job:
    return runner.enqueue(kinds.TRAIN_LIVE, subject=study.slug, study=study)


def train_live(job: Job) -> None:
    # As in a worker: more threads would add sums in another order, and change the last digits.
    with threadpool_limits(1):
        _train(job, runner.study_of(job))


def _train(job: Job, study: Study) -> None:
    data = load_training_data(study)
    stopping = stopping_of(study)
    run = runs.start_run(study=study, kind=Run.Kind.LIVE, data=data)
    stages: list[Sequence[Outcome]] = [data.before_and_after(key) for key in data.keys]
    stages += [[number] for number in data.numbers]
    originals, current = [each[0] for each in stages], [each[-1] for each in stages]
    stored = {(r.question_key, r.grouping): r for r in study.evaluations.filter(model=LIVE)}
    fingerprints = {_name(t): _fingerprint(data, t) for each in stages for t in each}
    rows = {name: row for name, row in stored.items() if fingerprints.get(name) == row.fingerprint}

    served = None
    fingerprint = serving.served_fingerprint(data, [fingerprints[_name(t)] for t in originals])
    if not ServedModel.objects.filter(study=study, fingerprint=fingerprint).exists():
        folds = live.fit_folds(data.items, originals, seed=data.seed)
        runner.report(job, 0.4)
        served = serving.build_served(
            study=study, data=data, targets=originals, folds=folds, fingerprint=fingerprint
        )
        rows |= _evaluate(run, data, originals, folds)
        runner.report(job, 0.9)
    if waiting := [target for each in stages for target in each if _name(target) not in rows]:
        rows |= _evaluate(run, data, waiting, live.fit_folds(data.items, waiting, seed=data.seed))
    # Verdicts from before fusion are corrected across the original questions, as their own family.
    for family in (originals, current):
        _give_verdicts([rows[_name(target)] for target in family], stopping)

    with runner.finishing(job):
        for name in stored.keys() - rows.keys():
            stored[name].delete()
        for row in rows.values():
            row.pk, row.run = None, run
        runs.store_evaluations(list(rows.values()))
        if served:
            serving.store_served(*served)
        run.finished_at = timezone.now()
        run.save(update_fields=["finished_at"])
        study.runs.filter(kind=Run.Kind.LIVE, pk__lt=run.pk, evaluations=None).delete()


def _name(target: Outcome) -> tuple[str, str]:
    return target.question.key, target.grouping


def _fingerprint(data: TrainingData, target: Outcome) -> str:
    version = runs.library_versions()["persense"]
    return target.fingerprint(f"{data.verdict_inputs(target)} {version}")


def _evaluate(
    run: Run, data: TrainingData, targets: Sequence[Outcome], folds: live.FoldModels
) -> Rows:
    sample, rows = data.everyone.informative, {}
    tested, added = weigh_evidence(sample, targets), skills_beyond(sample, targets, folds)
    held_out = fairly_held_out(data.everyone, targets, folds, seed=data.seed)
    scored = {index: (held.scores, _checks(held)) for index, held in held_out}
    for index, (target, evidence, beyond) in enumerate(zip(targets, tested, added, strict=True)):
        scores, checks = scored.get(index, (None, {}))
        details: dict[str, Any] = {
            "counts": serving.answer_counts(target) if isinstance(target, Target) else [],
            "capped": 0 if isinstance(target, Target) else target.capped,
            "evidence": evidence and asdict(evidence),
            "beyond": beyond and asdict(beyond),
            "uninformative": len(data.everyone) - len(sample),
        }
        rows[_name(target)] = runs.build_evaluation(
            run=run,
            target=target,
            model=LIVE,
            fingerprint=_fingerprint(data, target),
            scores=scores,
            details=details | checks,
        )
    return rows


def _checks(held: live.AnyHeldOut) -> dict[str, Any]:
    skill_low, skill_high = mean_interval(held.skill_by_person)
    interval = {"skill_low": skill_low, "skill_high": skill_high}
    if isinstance(held, live.HeldOutNumbers):
        return interval | describe_fit(held)
    sampled = slice(None, None, held.probabilities.size // MOST_CALIBRATION_POINTS + 1)
    happened = held.labels[sampled, None] == np.arange(held.probabilities.shape[1])
    bins = calibration(held.probabilities[sampled].ravel(), happened.ravel())
    return interval | {"calibration": [vars(part) for part in bins]}


def _give_verdicts(family: list[Evaluation], stopping: verdicts.Stopping) -> None:
    evidence = [
        row.details["evidence"] and LinkEvidence(**row.details["evidence"]) for row in family
    ]
    helps = [verdicts.has_skill(row.skill, row.skill_beyond) for row in family]
    for row, decision in zip(family, verdicts.decide(evidence, helps, stopping), strict=True):
        decided = asdict(decision)
        row.verdict = decided.pop("verdict").value
        row.details |= decided | {"stopping": stopping.value}
