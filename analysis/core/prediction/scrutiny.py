"""Why each verdict is what it is: the ladder, what explains a link away, and evidence over time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from analysis.core.prediction import live
from analysis.core.prediction.ladder import Rung, climb
from analysis.core.prediction.learning_curve import SkillEstimate
from analysis.core.prediction.numeric import Outcome
from analysis.core.prediction.overlap import Overlap
from analysis.core.prediction.sample import Sample
from analysis.core.prediction.significance import associations
from analysis.core.prediction.targets import MIN_PEOPLE
from analysis.core.prediction.verdicts import ALPHA

LOOKS = 10


class Cause(StrEnum):
    """In the order in which they are allowed for."""

    UNINFORMATIVE = "uninformative"
    OVERLAP = "overlap"
    BACKGROUND = "background"
    HABITS = "habits"


@dataclass(frozen=True)
class ExplainedAway:
    cause: Cause
    # For the background: the variable that does most by itself.
    variable: str = ""


@dataclass(frozen=True)
class Scrutiny:
    # Both are empty where too few informative people answered.
    ladder: dict[Rung, SkillEstimate]
    log_e_by_people: dict[int, float]
    # What the items add to the traits; None without traits.
    items_advantage: SkillEstimate | None
    explained_away: ExplainedAway | None


def scrutinise(
    everyone: Sample, targets: Sequence[Outcome], folds: live.FoldModels, *, questions: int
) -> list[Scrutiny]:
    """`folds` is the live model of these targets, and `questions` the size of their family."""
    sample = everyone.informative
    absent = {Rung.BACKGROUND: not sample.background, Rung.TRAITS: not sample.keys.any()}
    rungs = [rung for rung in Rung if not absent.get(rung)]
    ladders, advantages = {}, {}
    for index, skills in climb(sample, targets, rungs, folds):
        ladders[index] = {rung: SkillEstimate.of(each) for rung, each in skills.items()}
        if Rung.TRAITS in skills:
            advantages[index] = SkillEstimate.of(skills[Rung.ITEMS] - skills[Rung.TRAITS])
    away = explained_away(everyone, targets, ALPHA / questions)
    return [
        Scrutiny(ladders.get(index, {}), path, advantages.get(index), away.get(index))
        for index, path in enumerate(evidence_paths(everyone, targets))
    ]


def evidence_paths(everyone: Sample, targets: Sequence[Outcome]) -> list[dict[int, float]]:
    """Each target's log e-value, as it stood when so many people had come."""
    paths: list[dict[int, float]] = [{} for _ in targets]
    for people in sorted(set(np.linspace(MIN_PEOPLE, len(everyone), LOOKS, dtype=int).tolist())):
        for index, found in associations(everyone.take(slice(people)).informative, targets):
            paths[index][people] = found.log_e if found else 0.0
    return paths


def explained_away(
    everyone: Sample, targets: Sequence[Outcome], level: float
) -> dict[int, ExplainedAway]:
    """For links that pass `level` until everything is allowed for: the step that raises p most."""
    sample = everyone.informative
    plain = replace(sample, background=())
    first = _log_p(replace(everyone, background=(), overlap=Overlap()), targets)
    last = _log_p(sample, targets, beyond_habits=True)
    lost = np.flatnonzero((first <= np.log(level)) & (last > np.log(level))).tolist()
    if not (suspects := [targets[index] for index in lost]):
        return {}
    between = [_log_p(s, suspects) for s in (replace(plain, overlap=Overlap()), plain, sample)]
    rises = np.diff([first[lost], *between, last[lost]], axis=0)
    alone = [_log_p(replace(sample, background=[one]), suspects) for one in sample.background]
    found = {}
    for at, index in enumerate(lost):
        cause, variable = list(Cause)[rises[:, at].argmax()], ""
        if cause is Cause.BACKGROUND:
            variable = sample.background[int(np.argmax([each[at] for each in alone]))].name
        found[index] = ExplainedAway(cause, variable)
    return found


def _log_p(
    sample: Sample, targets: Sequence[Outcome], *, beyond_habits: bool = False
) -> np.ndarray:
    p_values = np.ones(len(targets))
    for index, found in associations(sample, targets, beyond_habits=beyond_habits):
        p_values[index] = found.fixed_p if found else 1
    return np.log(p_values)
