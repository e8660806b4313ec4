"""A participant's own results."""

from collections.abc import Sequence
from typing import Any

from django.http import HttpRequest, HttpResponse

from analysis.feedback.queries import AnswerResult, TraitResult, answer_results, trait_results
from analysis.feedback.sample import comparison_sample
from analysis.feedback.trait_words import name_of, words_for
from analysis.jobs.debounce import change_log
from analysis.prediction.design import design_as_of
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
    log = change_log(response.study)
    design = design_as_of(response.study, log)
    if not (questionnaire := results_questionnaire(snapshot, response, design.scoring)):
        return redirect_to_page(snapshot, None)
    sample = comparison_sample(study=response.study, log=log)
    traits = trait_results(response, questionnaire, sample)
    answers = answer_results(response, questionnaire, sample, design)
    cards = [
        _trait_card(questionnaire, one, place, sample["simulated"])
        for place, one in enumerate(traits)
    ]
    return show(
        "feedback/results.html",
        snapshot,
        simulated=sample["simulated"],
        traits=cards,
        compares=any(card["compares"] for card in cards),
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
    """The gauge and the sentence are drawn from one figure, so they lean the same way."""
    low, high = result.ends
    # A percentile among simulated people must not decide how a real person is described.
    rank = result.rank if result.has_norms or not simulated else None
    places: Sequence[float]
    if rank:
        places = rank.percent, *result.ranked_band
    else:
        places = [100 * (one - low) / (high - low) for one in (result.score, *(result.band or ()))]
    at, *band = (f"{one:.1f}%" for one in places)
    tone = tone_of_trait(result.trait.key, place)
    card = {"result": result, "tone": tone, "at": at, "band": band, "compares": bool(rank)}
    card["name"] = name_of(result.trait)
    if words := words_for(questionnaire, result.trait):
        lean = places[0] - 50
        end = words.high if lean > 0 else words.low
        card |= {"words": words, "reading": words.middle if abs(lean) < MIDDLE_REACH else end}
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
