"""A participant's own results."""

from typing import Any

from django.http import HttpRequest, HttpResponse

from analysis.feedback.queries import AnswerResult, TraitResult, answer_results, trait_results
from analysis.feedback.sample import comparison_sample
from analysis.feedback.trait_words import words_for
from surveys.core.charts import tone_of_trait
from surveys.core.questionnaire import Questionnaire
from surveys.taking.closing_views import closing_context, ended_response, results_questionnaire
from surveys.taking.page_views import redirect_to_page
from surveys.taking.rendering import private_view, show
from surveys.taking.snapshots import ResponseSnapshot

# Within this many percentiles, or percent of the scale, of the middle, a score reads as middling.
MIDDLE_REACH = 15
EXAMPLES = 3


@private_view()
def results(request: HttpRequest, snapshot: ResponseSnapshot) -> HttpResponse:
    response = ended_response(snapshot)
    if not (questionnaire := results_questionnaire(snapshot, response)):
        return redirect_to_page(snapshot, None)
    sample = comparison_sample(study=response.study)
    traits = trait_results(response, questionnaire, sample)
    answers = answer_results(response, questionnaire, sample)
    return show(
        "feedback/results.html",
        snapshot,
        simulated=sample["simulated"],
        traits=[
            _trait_card(questionnaire, one, place, sample["simulated"])
            for place, one in enumerate(traits)
        ],
        normed=next((one.rank for one in traits if one.has_norms), None),
        unranked=any(one.rank is None for one in traits),
        banded=any(one.band for one in traits),
        typical=_typicality(answers),
        guessing=_guessing(answers),
        **closing_context(request, snapshot, response),
    )


def _trait_card(
    questionnaire: Questionnaire, result: TraitResult, place: int, simulated: bool
) -> dict[str, Any]:
    low, high = result.ends

    def along(score: float) -> float:
        return 100 * (score - low) / (high - low)

    card: dict[str, Any] = {
        "result": result,
        "tone": tone_of_trait(result.trait.key, place),
        "at": f"{along(result.score):.1f}%",
        "band": [f"{along(end):.1f}%" for end in result.band or ()],
    }
    if words := words_for(questionnaire, result.trait):
        # A percentile among simulated people must not decide how a real person is described.
        rank = result.rank if result.has_norms or not simulated else None
        lean = (rank.percent if rank else along(result.score)) - 50
        end = words.high if lean > 0 else words.low
        reading = words.middle if abs(lean) < MIDDLE_REACH else end
        card |= {"words": words, "reading": reading, "reading_compares": bool(rank)}
    return card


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


def _guessing(answers: list[AnswerResult]) -> dict[str, Any] | None:
    if not (tried := [one for one in answers if one.guess]):
        return None
    return {
        "tried": len(tried),
        "right": [one for one in tried if one.guessed],
        "missed": [one for one in tried if not one.guessed],
        "baseline": sum(one.baseline_right for one in tried),
    }
