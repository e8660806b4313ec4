"""A study's headline results, with and without its exclusions."""

from collections.abc import Iterable
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from django.utils.translation import gettext as _

from analysis.core.prediction.verdict_names import Verdict
from analysis.models import Job
from analysis.models.quality import UnfilteredHeadline
from analysis.queries.quality import summarise_quality
from analysis.queries.verdicts import freshness, question_verdicts
from surveys.models import Study

UNFILTERED_HANDLER = "unfiltered.train_on_everyone"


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
    # The live model's rows await a worker.
    behind: bool = False
    failure: str = ""


def compare_exclusions(study: Study, summary: dict[str, Any] | None = None) -> Comparison:
    """Pass `summarise_quality`'s stored result to save reading every response."""
    summary = summary or summarise_quality(study)
    people = Result(_("People"), summary["analysed"], summary["finished"])
    pairs = list(zip(summary["scales_of_analysed"], summary["scales_of_everyone"], strict=True))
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
    everyone, behind, failure = analysed, freshness(study).behind, ""
    if summary["analysed"] < summary["finished"]:
        stored = UnfilteredHeadline.objects.filter(study=study).first()
        everyone = (stored.predictable, stored.mean_skill) if stored else (None, None)
        job = study.jobs.filter(handler=UNFILTERED_HANDLER).order_by("id").last()
        failure = job.message if job and job.state == Job.State.FAILED else ""
        behind |= not failure and (stored is None or stored.revision < study.revision)
    model = [
        Result(_("Predictable questions, of %d") % len(verdicts), analysed[0], everyone[0]),
        Result(_("Mean skill of the live model"), analysed[1], everyone[1], is_share=True),
    ]
    return Comparison([people, *model, *scales], behind, failure)


def mean_skill(skills: Iterable[float | None]) -> float | None:
    known = [skill for skill in skills if skill is not None]
    return fmean(known) if known else None
