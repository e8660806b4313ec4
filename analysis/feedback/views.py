"""A participant's own results."""

from typing import Any

from django.http import HttpRequest, HttpResponse

from analysis.feedback.markup import answers_html, is_compared, trait_html
from analysis.feedback.queries import AnswerResult, answer_results, trait_results
from analysis.feedback.sample import comparison_sample
from analysis.jobs.debounce import change_log
from analysis.prediction.design import design_as_of
from surveys.core.route import VersionLayout
from surveys.taking.closing_views import closing_context, ended_response, results_questionnaire
from surveys.taking.page_views import redirect_to_page
from surveys.taking.rendering import private_view, show
from surveys.taking.snapshots import ResponseSnapshot

EXAMPLES = 3


@private_view()
def results(request: HttpRequest, snapshot: ResponseSnapshot) -> HttpResponse:
    response = ended_response(snapshot)
    log = change_log(response.study)
    design = design_as_of(response.study, log)
    if not (questionnaire := results_questionnaire(snapshot, response, design.scoring)):
        return redirect_to_page(snapshot, None)
    sample = comparison_sample(study=response.study, log=log)
    traits = trait_results(response, questionnaire, sample)
    answers = answer_results(response, snapshot.layout.plain, sample, design)
    layout, simulated = snapshot.layout, sample["simulated"]
    return show(
        "feedback/results.html",
        snapshot,
        simulated=simulated,
        traits=[trait_html(layout, one, place, simulated) for place, one in enumerate(traits)],
        compares=any(is_compared(one, simulated) for one in traits),
        normed=next((one.rank for one in traits if one.has_norms), None),
        unranked=any(one.rank is None for one in traits),
        banded=any(one.band for one in traits),
        typical=_typicality(answers),
        guessing=_guessing(layout, answers),
        **closing_context(request, snapshot, response),
    )


def _typicality(answers: list[AnswerResult]) -> dict[str, Any] | None:
    if not answers:
        return None
    sized = [one for one in answers if one.agreement.percent is not None]
    sized.sort(key=lambda one: one.agreement.percent or 0)
    return {
        "questions": len(answers),
        "commonest": sum(one.agreement.commonest for one in answers),
        "shared": [one for one in reversed(sized) if one.agreement.commonest][:EXAMPLES],
        "own": [one for one in sized if not one.agreement.commonest][:EXAMPLES],
    }


def _guessing(layout: VersionLayout, answers: list[AnswerResult]) -> dict[str, Any] | None:
    if not (tried := [one for one in answers if one.guess]):
        return None
    right = [one for one in tried if one.guessed]
    missed = [one for one in tried if not one.guessed]
    return {
        "tried": len(tried),
        "right": {"count": len(right), "lines": answers_html(layout, right)},
        "missed": {"count": len(missed), "lines": answers_html(layout, missed)},
        "baseline": sum(one.baseline_right for one in tried),
    }
