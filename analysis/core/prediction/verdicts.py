"""One verdict per question: do the items add to background and habits? Corrected across them."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from analysis.core.metrics import NumericScores, Scores
from analysis.core.prediction import live
from analysis.core.prediction.fair_models import fairly_held_out
from analysis.core.prediction.ladder import skills_beyond
from analysis.core.prediction.numeric import Outcome
from analysis.core.prediction.sample import Sample
from analysis.core.prediction.significance import LinkEvidence, weigh_evidence
from analysis.core.prediction.tails import anytime_p, e_holm, hommel

ALPHA = 0.05
# The share of ALPHA for the last test of a study that was watched. The looks could use all of
# ALPHA in theory, but are measured to need less than the rest.
PLANNED_SHARE = 0.8


class Stopping(StrEnum):
    """How the number of people came about, which decides the test."""

    ANYTIME = "anytime"  # it is still growing, or was ended with the results in view
    PLANNED = "planned"  # the study was watched, and reached a size that was fixed beforehand
    FIXED = "fixed"  # it was never watched here


class Verdict(StrEnum):
    PREDICTABLE = "predictable"
    NO_EVIDENCE = "no evidence"
    TOO_FEW = "too few"


class Standing(StrEnum):
    """How far a verdict can be relied on."""

    FINAL = "final"
    PROVISIONAL = "provisional"  # answers may still arrive
    EXPLORATORY = "exploratory"  # options, background or exclusions changed after answers came
    STALE = "stale"  # the study has changed since, and training has not caught up


@dataclass(frozen=True)
class Decision:
    """The p-values are None where too few answered."""

    verdict: Verdict
    p_value: float | None = None
    p_adjusted: float | None = None
    # Not predictable, but it would be had this number of people been fixed beforehand.
    trend: bool = False
    # Predictable, but these items cannot tell whether by a trait, agreeing or carelessness.
    may_be_habit: bool = False


@dataclass(frozen=True)
class Finding:
    decision: Decision
    scores: Scores | NumericScores | None
    skill_beyond: float | None

    @property
    def verdict(self) -> Verdict:
        return self.decision.verdict


def judge(
    everyone: Sample, targets: Sequence[Outcome], *, seed: int, stopping: Stopping = Stopping.FIXED
) -> list[Finding]:
    """Score and test the targets as one family of questions."""
    folds = live.fit_folds(everyone.items, targets, seed=seed)
    scores: list[Scores | NumericScores | None] = [None] * len(targets)
    for index, held in fairly_held_out(everyone, targets, folds, seed=seed):
        scores[index] = held.scores
    beyond = skills_beyond(everyone.informative, targets, folds)
    added = [each.value if each else None for each in beyond]
    helps = list(map(has_skill, [each.skill if each else None for each in scores], added))
    decided = decide(weigh_evidence(everyone.informative, targets), helps, stopping)
    return [Finding(*each) for each in zip(decided, scores, added, strict=True)]


def has_skill(skill: float | None, skill_beyond: float | None) -> bool:
    """A link that is too faint to improve predictions for new people is not `predictable`."""
    return (skill or 0) > 0 and (skill_beyond or 0) > 0


def decide(
    evidence: Sequence[LinkEvidence | None], helps: Sequence[bool], stopping: Stopping
) -> list[Decision]:
    """`helps` is `has_skill` for each question."""
    tested = {index: each for index, each in enumerate(evidence) if each}
    share = 1 if stopping is Stopping.FIXED else PLANNED_SHARE
    fixed = [min(p / share, 1) for p in hommel([each.fixed_p for each in tested.values()])]
    anytime = e_holm([each.log_e for each in tested.values()])
    decided = [Decision(Verdict.TOO_FEW)] * len(evidence)
    for (index, each), at_a_fixed_size, at_any_time in zip(
        tested.items(), fixed, anytime, strict=True
    ):
        p, adjusted = each.fixed_p, at_a_fixed_size
        # What could have been stopped on still holds at the planned size.
        if stopping is Stopping.ANYTIME or (
            stopping is Stopping.PLANNED and at_any_time < adjusted
        ):
            p, adjusted = anytime_p(each.log_e), at_any_time
        found = adjusted <= ALPHA and helps[index]
        trend = not found and at_a_fixed_size <= ALPHA and helps[index]
        verdict = Verdict.PREDICTABLE if found else Verdict.NO_EVIDENCE
        decided[index] = Decision(verdict, p, adjusted, trend, found and each.may_be_habit)
    return decided
