"""The report, or one part of it, as a Word file."""

from collections.abc import Iterator
from typing import Any

from bs4 import BeautifulSoup
from django.contrib.auth.models import User
from django.template.loader import render_to_string

from analysis.core.inference.results import Result, Table, bounded, figure
from analysis.core.inference.specification import Correlations, Sample, Specification
from analysis.core.inference.word import CONTENT_TYPE, Manuscript
from analysis.exports.prediction_tables import classifiers_result, fusions_result, verdicts_result
from analysis.exports.registry import REPORT_PARTS
from analysis.exports.report import report_context
from analysis.exports.services import Download
from analysis.jobs import summaries
from analysis.quality.comparison import compare_exclusions
from analysis.quality.exclusions import apply_rules
from analysis.quality.queries import summarise_quality
from analysis.scales.queries import summarise_scales
from analysis.scales.reporting import factors_result, reliability_result
from analysis.scales.small_groups import above_floor
from analysis.statistics.manuscript import manuscript_of, saved_heading
from analysis.statistics.queries import result_of, saved_results
from surveys.models import Study
from surveys.studies import audit


def export_manuscript(
    *,
    study: Study,
    part: str = "",
    rotation: str = "oblimin",
    user: User | None = None,
    floor: int = 0,
) -> Download:
    """`part` is one of `REPORT_PARTS`. Without it, the methods and every part that has results."""
    apply_rules(study=study)
    manuscript = manuscript_of(study)
    if not part:
        _add_methods(manuscript, report_context(study, floor))
        manuscript.heading("Results", level=1)
    for name in [part] if part else REPORT_PARTS:
        for heading, result in _sections(study, name, floor, rotation):
            # A saved analysis without results is still owed to the reader.
            if part or name == "analyses" or not result.obstacle:
                manuscript.heading(heading)
                manuscript.result(result)
    name, content = part or "report", manuscript.content()
    audit.record(study=study, user=user, action="export", detail=f"{name} as docx")
    return Download(f"{study.slug}-{name}.docx", CONTENT_TYPE, iter([content]))


def _sections(study: Study, part: str, floor: int, rotation: str) -> Iterator[tuple[str, Result]]:
    def scales() -> dict[str, Any]:
        return above_floor(summaries.current(study, summarise_scales), floor)

    if part == "analyses" and (saved := saved_results(study, floor)):
        yield from ((saved_heading(one), result) for one, result in saved)
        return
    result = {
        "sample": lambda: result_of(study, Specification(method=Sample()), floor),
        "exclusions": lambda: _exclusions_result(study, floor),
        "reliability": lambda: reliability_result(scales()),
        "factors": lambda: factors_result(scales(), rotation),
        "correlations": lambda: result_of(study, Specification(method=Correlations()), floor),
        "analyses": lambda: Result(obstacle="No analysis is saved with the study."),
        "verdicts": lambda: verdicts_result(study),
        "fusions": lambda: fusions_result(study),
        "classifiers": lambda: classifiers_result(study),
    }[part]()
    yield str(REPORT_PARTS[part]), result


def _add_methods(manuscript: Manuscript, context: dict[str, Any]) -> None:
    """From the HTML report's template, so that the two always say the same."""
    manuscript.heading("Method", level=1)
    methods = BeautifulSoup(render_to_string("exports/report/methods.html", context), "html.parser")
    for paragraph in methods.find_all("p"):
        lead = paragraph.strong.extract().get_text() if paragraph.strong else ""
        manuscript.paragraph(" ".join(paragraph.get_text().split()), lead)


def _exclusions_result(study: Study, floor: int) -> Result:
    comparison = compare_exclusions(study, summaries.current(study, summarise_quality), floor)
    rows = [
        [str(one.name), *(_cell(value, one.is_share) for value in (one.analysed, one.everyone))]
        for one in comparison.results
    ]
    if all(analysed == everyone for _name, analysed, everyone in rows):
        return Result(obstacle="No result depends on who was excluded.")
    columns = ["Result", "Analysed", "Everyone"]
    return Result(
        tables=[Table("Results with and without exclusions", columns, rows)],
        sentence="The main figures were also computed for everyone who finished.",
        warnings=["The live model’s figures are not up to date."] * comparison.stale,
    )


def _cell(value: float | None, is_share: bool) -> str:
    if isinstance(value, int):
        return f"{value:,}"
    return bounded(value, 3) if is_share else figure(value)
