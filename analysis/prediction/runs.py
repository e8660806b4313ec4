"""Recording what was trained and how it scored."""

from functools import cache
from importlib.metadata import version
from typing import Any

from analysis.core.metrics import NumericScores, Scores
from analysis.core.prediction.numeric import Outcome
from analysis.models import Evaluation, Run
from analysis.prediction.data import TrainingData
from surveys.models import Study

SCORE_COLUMNS = ("n", "accuracy", "baseline_accuracy", "skill", "balanced_accuracy", "macro_f1")


@cache
def library_versions() -> dict[str, str]:
    return {name: version(name) for name in ("persense", "numpy", "scipy", "scikit-learn", "numba")}


def start_run(*, study: Study, kind: Run.Kind, data: TrainingData) -> Run:
    return Run.objects.create(
        study=study,
        kind=kind,
        revision=data.revision,
        seed=data.seed,
        people=len(data.dataset),
        libraries=library_versions(),
    )


def build_evaluation(
    *,
    run: Run,
    target: Outcome,
    model: str,
    fingerprint: str,
    scores: Scores | NumericScores | None,
    verdict: str = "",
    details: dict[str, Any] | None = None,
) -> Evaluation:
    """An unsaved row. `scores` is None where there were too few people to train."""
    measured = vars(scores).copy() if scores else {"n": int(target.answered.sum())}
    columns = {name: measured.pop(name, None) for name in SCORE_COLUMNS}
    return Evaluation(
        study_id=run.study_id,
        run=run,
        question_key=target.question.key,
        grouping=target.grouping,
        model=model,
        fingerprint=fingerprint,
        verdict=verdict,
        details=measured | (details or {}),
        **columns,
    )


def store_evaluations(evaluations: list[Evaluation]) -> None:
    Evaluation.objects.bulk_create(
        evaluations,
        update_conflicts=True,
        unique_fields=["study", "question_key", "grouping", "model"],
        update_fields=["run", "fingerprint", "verdict", "details", *SCORE_COLUMNS],
    )


def latest_run(study: Study) -> Run | None:
    return study.runs.exclude(finished_at=None).order_by("finished_at").last()
