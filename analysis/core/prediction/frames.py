"""The live model for notebooks: DataFrames in, a DataFrame of verdicts out."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from analysis.core.prediction.background import MOST_STEPS, Covariate
from analysis.core.prediction.numeric import NumericTarget, Outcome
from analysis.core.prediction.sample import Sample
from analysis.core.prediction.targets import Target, make_target
from analysis.core.prediction.verdicts import Stopping, judge
from surveys.core.codes import MAX_CODE
from surveys.core.errors import InputError
from surveys.core.question import Option, Question


def targets_from(answers: pd.DataFrame, unordered: Collection[str] = ()) -> list[Target]:
    """One target per column. Numbers and ordered categories count as ordered; NaN is missing."""
    targets = []
    for name, column in answers.items():
        ranks, values = pd.factorize(column, sort=True)
        if not 0 < len(values) <= MAX_CODE:
            raise InputError(
                f"{name} has {len(values)} different answers; a question needs 1 to {MAX_CODE}."
            )
        has_order = column.dtype.kind in "iuf" or getattr(column.dtype, "ordered", False)
        question = Question(
            key=str(name),
            text=str(name),
            options=tuple(Option(code=at, label=str(v) or '""') for at, v in enumerate(values, 1)),
            ordered=bool(has_order) and name not in unordered,
        )
        targets.append(make_target(question, ranks + 1))
    return targets


def outcomes_from(answers: pd.DataFrame, unordered: Collection[str] = ()) -> list[Outcome]:
    """As `targets_from`, but a numeric column with more values than a rating has is a number."""
    outcomes: list[Outcome] = []
    for at, (name, column) in enumerate(answers.items()):
        if column.dtype.kind in "iuf" and name not in unordered and column.nunique() > MOST_STEPS:
            question = Question.model_construct(key=str(name), text=str(name))
            outcomes.append(NumericTarget.of(question, column.to_numpy(float, na_value=np.nan)))
        else:
            outcomes += targets_from(answers.iloc[:, [at]], unordered)
    return outcomes


def covariates_from(background: pd.DataFrame, unordered: Collection[str] = ()) -> list[Covariate]:
    """One covariate per column. Numbers stay numbers unless `unordered`. The rest are levels."""
    covariates = []
    for name, column in background.items():
        ranks = pd.factorize(column)[0]
        is_number = column.dtype.kind in "iuf" and name not in unordered
        values = column.to_numpy(float, na_value=np.nan) if is_number else ranks
        known = (ranks >= 0) & np.isfinite(values)
        covariates.append(Covariate(str(name), np.where(known, values, np.nan), is_number))
    return covariates


def verdict_table(
    items: pd.DataFrame,
    answers: pd.DataFrame,
    background: pd.DataFrame | None = None,
    collecting: bool = False,
    *,
    unordered: Collection[str] = (),
    seed: int = 0,
) -> pd.DataFrame:
    """Does `items` predict each column of `answers`, beyond `background` and habits of answering?

    Each has one row per person. With `collecting`, the verdicts are those that one may stop on.

    >>> rng = np.random.default_rng(0)
    >>> items = pd.DataFrame(rng.integers(1, 6, (200, 10)))
    >>> answers = pd.DataFrame({"echo": items[0] > 3, "coin": rng.choice(["h", "t"], 200)})
    >>> verdict_table(items, answers)["verdict"].to_dict()
    {'echo': 'predictable', 'coin': 'no evidence'}
    """
    background = items[[]] if background is None else pd.DataFrame(background)
    for name, frame in (("answers", answers), ("background", background)):
        if not items.index.equals(frame.index):
            raise InputError(
                f"The items and the {name} must have the same index: one row per person."
            )
    targets = outcomes_from(answers, unordered)
    everyone = Sample.everyone(
        items.to_numpy(np.float32, na_value=np.nan),
        covariates_from(background, unordered),
        asked=[Question.model_construct(key=str(name), text=str(name)) for name in items],
    )
    stopping = Stopping.ANYTIME if collecting else Stopping.FIXED
    findings = judge(everyone, targets, seed=seed, stopping=stopping)
    rows = [
        {
            "verdict": finding.verdict.value,
            **(vars(finding.scores) if finding.scores else {"n": target.answered.sum()}),
            "p_value": finding.decision.p_value,
            "p_adjusted": finding.decision.p_adjusted,
            "skill_beyond": finding.skill_beyond,
            "trend": finding.decision.trend,
            "may_be_habit": finding.decision.may_be_habit,
        }
        for target, finding in zip(targets, findings, strict=True)
    ]
    return pd.DataFrame(rows, index=answers.columns).drop(columns="confusion", errors="ignore")
