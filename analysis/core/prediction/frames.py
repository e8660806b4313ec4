"""The live model for notebooks: DataFrames in, a DataFrame of verdicts out."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from analysis.core.prediction.targets import Target, make_target
from analysis.core.prediction.verdicts import judge
from surveys.core.codes import MAX_CODE
from surveys.core.errors import InputError
from surveys.core.questionnaire import Option, Question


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


def verdict_table(
    items: pd.DataFrame, answers: pd.DataFrame, *, unordered: Collection[str] = (), seed: int = 0
) -> pd.DataFrame:
    """Does `items` predict each column of `answers`? Both have one row per person.

    >>> rng = np.random.default_rng(0)
    >>> items = pd.DataFrame(rng.integers(1, 6, (200, 10)))
    >>> answers = pd.DataFrame({"echo": items[0] > 3, "coin": rng.choice(["h", "t"], 200)})
    >>> verdict_table(items, answers)["verdict"].to_dict()
    {'echo': 'predictable', 'coin': 'no evidence'}
    """
    if not items.index.equals(answers.index):
        raise InputError("The items and the answers must have the same index: one row per person.")
    targets = targets_from(answers, unordered)
    findings = judge(items.to_numpy(np.float32, na_value=np.nan), targets, seed=seed)
    rows = [
        {
            "verdict": finding.verdict.value,
            **(vars(finding.scores) if finding.scores else {"n": target.answered.sum()}),
            "p_value": finding.p_value,
            "p_adjusted": finding.p_adjusted,
        }
        for target, finding in zip(targets, findings, strict=True)
    ]
    return pd.DataFrame(rows, index=answers.columns).drop(columns="confusion", errors="ignore")
