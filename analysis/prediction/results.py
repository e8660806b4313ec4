"""The `results` table: one row per question and model."""

from collections import defaultdict
from typing import Any

import pandas as pd

from analysis.core.model_names import LIVE, MODEL_NAMES
from analysis.models import Evaluation
from analysis.prediction.verdicts import QuestionVerdict, gain_of, question_verdicts
from surveys.models import Study

MEASURES = [
    "accuracy",
    "baseline_accuracy",
    "skill",
    "gain",
    "gain_low",
    "gain_high",
    "balanced_accuracy",
    "macro_f1",
    "p_value",
    "p_adjusted",
]
COLUMNS = ["question", "model", "n", *MEASURES[:3], "verdict", *MEASURES[3:], "fusion", "standing"]
BEYOND = {"skill_beyond": float, "trend": bool, "may_be_habit": bool, "stopping": str}
NUMERIC = {"kind": str, "rmse": float, "baseline_rmse": float}


def results_frame(study: Study) -> pd.DataFrame:
    """Current groupings only. Each row of a question carries its verdict and the grounds."""
    trained: dict[tuple[str, str], dict[str, Evaluation]] = defaultdict(dict)
    for row in study.evaluations.all():
        trained[row.question_key, row.grouping][row.model] = row
    rows = [
        _row(each, models[name], models.get(LIVE))
        for each in question_verdicts(study)
        for models in [trained[each.question.key, each.grouping]]
        for name in MODEL_NAMES
        if name in models
    ]
    types = {"n": int} | dict.fromkeys(MEASURES, float)
    return pd.DataFrame(rows, columns=[*COLUMNS, *BEYOND, *NUMERIC]).astype(
        types | BEYOND | NUMERIC
    )


def _row(each: QuestionVerdict, row: Evaluation, live: Evaluation | None) -> dict[str, Any]:
    tested = live.details if live else {}
    values = {option.code: option.value for option in each.question.options}
    merges = [merge.split("+") for merge in each.grouping.split(",") if merge]
    return {
        "question": each.question.key,
        "model": row.model,
        "n": row.n,
        "accuracy": row.accuracy,
        "baseline_accuracy": row.baseline_accuracy,
        "skill": row.skill,
        "verdict": live.verdict if live else "",
        "gain": gain_of(row),
        "gain_low": row.details.get("gain_low"),
        "gain_high": row.details.get("gain_high"),
        "balanced_accuracy": row.balanced_accuracy,
        "macro_f1": row.macro_f1,
        "p_value": tested.get("p_value"),
        "p_adjusted": tested.get("p_adjusted"),
        "fusion": ",".join("+".join(values[int(code)] for code in merge) for merge in merges),
        "standing": each.standing.value,
        "skill_beyond": live.skill_beyond if live else None,
        "trend": each.is_trend,
        "may_be_habit": each.may_be_habit,
        "stopping": tested.get("stopping", ""),
        "kind": "scale" if each.is_scale else "number" if each.is_numeric else "choice",
        "rmse": row.details.get("rmse"),
        "baseline_rmse": row.details.get("baseline_rmse"),
    }
