"""A study's headline results, with and without its exclusions."""

from collections.abc import Iterable
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from django.utils.translation import gettext as _

from analysis.core.prediction.verdicts import Verdict
from analysis.jobs import kinds
from analysis.jobs.state import JobState, job_state
from analysis.prediction.verdicts import question_verdicts
from analysis.quality.queries import summarise_quality
from analysis.scales.small_groups import SCALE_FIGURES, scale_above_floor
from surveys.models import Study


@dataclass(frozen=True)
class Result:
    """None is not computable, or not computed yet."""

    name: str
    analysed: float | None
    everyone: float | None
    is_share: bool = False


@dataclass(frozen=True)
class Comparison:
    results: list[Result]
    # Of the jobs that the live model's rows come from.
    states: tuple[JobState, ...] = ()
    # Analysed people whom the verdicts leave out.
    uninformative: int = 0

    @property
    def stale(self) -> bool:
        return any(state.stale for state in self.states)

    @property
    def retraining(self) -> bool:
        return any(state.retraining for state in self.states)

    @property
    def failure(self) -> str:
        return next((state.failure for state in self.states if state.failure), "")


def compare_exclusions(
    study: Study, summary: dict[str, Any] | None = None, floor: int = 0
) -> Comparison:
    """Pass `summarise_quality`'s stored result to save reading every response."""
    summary = summary or summarise_quality(study)
    people = Result(_("People"), summary["analysed"], summary["finished"])
    pairs = [
        _above_floor(*pair, floor)
        for pair in zip(summary["scales_of_analysed"], summary["scales_of_everyone"], strict=True)
    ]
    scales = [
        Result(label % analysed["name"], analysed[statistic], everyone[statistic])
        for statistic, label in (("alpha", _("%s: alpha")), ("mean", _("%s: mean")))
        for analysed, everyone in pairs
    ]
    if not (verdicts := question_verdicts(study)):
        return Comparison([people, *scales])

    trained = [each.live for each in verdicts if each.live]
    predictable = sum(row.verdict == Verdict.PREDICTABLE for row in trained) if trained else None
    analysed = (predictable, mean_skill(row.skill for row in trained))
    everyone, states = analysed, [job_state(kinds.TRAIN_LIVE, study)]
    if summary["analysed"] < summary["finished"]:
        states.append(job_state(kinds.TRAIN_UNFILTERED, study))
        stored = states[-1].result
        everyone = (stored.predictable, stored.mean_skill) if stored else (None, None)
    model = [
        Result(_("Predictable questions, of %d") % len(verdicts), analysed[0], everyone[0]),
        Result(_("Mean skill of the live model"), analysed[1], everyone[1], is_share=True),
    ]
    uninformative = trained[0].details.get("uninformative", 0) if trained else 0
    return Comparison([people, *model, *scales], tuple(states), uninformative)


def _above_floor(
    analysed: dict[str, Any], everyone: dict[str, Any], floor: int
) -> tuple[dict[str, Any], dict[str, Any]]:
    if not floor:
        return analysed, everyone
    # The two means give that of the excluded, who may differ by one between a viewer's steps.
    if everyone["scored"] != analysed["scored"]:
        everyone = everyone | dict.fromkeys(SCALE_FIGURES)
    return scale_above_floor(analysed, floor), scale_above_floor(everyone, floor)


def mean_skill(skills: Iterable[float | None]) -> float | None:
    known = [skill for skill in skills if skill is not None]
    return fmean(known) if known else None
