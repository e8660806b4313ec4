"""Guessing one person's answers from a model that never saw them."""

from collections.abc import Mapping, Sequence

from analysis.core.prediction.live import LiveModel
from analysis.core.prediction.targets import Group
from analysis.models.served import ServedModel
from analysis.prediction.design import Design, read_design
from analysis.prediction.outcomes import numeric_outcomes
from analysis.prediction.served import Estimate, Prediction, Predictor
from surveys.core.dataset import Dataset
from surveys.models import Response

ATTEMPTS = 3


def held_out_predictions(
    response: Response, design: Design | None = None
) -> list[tuple[Prediction, int]]:
    """Each question's prediction, with the code that the person gave (0 if none)."""
    if not (found := _unseen(response, design)):
        return []
    person, predictor, model = found
    predictions = predictor.from_items(person.item_points(), model)
    return [(each, int(person.column(each.question.key)[0])) for each in predictions]


def held_out_estimates(response: Response) -> list[tuple[Estimate, float]]:
    """Each number's estimate, with the person's own value (NaN if none)."""
    if not (found := _unseen(response)):
        return []
    person, predictor, model = found
    outcomes = numeric_outcomes(person.questionnaire)
    estimates = predictor.estimates_from_items(person.item_points(), model)
    return [
        (one, outcomes[one.key].values(person).item()) for one in estimates if one.key in outcomes
    ]


def _unseen(
    response: Response, design: Design | None = None
) -> tuple[Dataset, Predictor, LiveModel] | None:
    design = design or read_design(response.study)
    if all(version.pk != response.version_id for version in design.versions):
        return None  # A test run of a draft, whose questions no model knows.
    person = design.answers_of(response)
    # A retrain may replace the model between two queries.
    for _ in range(ATTEMPTS):
        if not (served := ServedModel.objects.filter(pk=response.study_id).first()):
            break
        predictor = Predictor(served, person.questionnaire)
        if model := predictor.model_without(response.pk):
            return person, predictor, model
    return None


def held_out_guesses(
    response: Response, design: Design | None = None
) -> dict[str, tuple[int, ...]]:
    """The likeliest answer to each question that has a model: one code, or a fused group's."""
    design = design or read_design(response.study)
    guesses = {}
    for prediction, _ in held_out_predictions(response, design):
        if prediction.modelled:
            chances = zip(prediction.options, prediction.probabilities[0].tolist(), strict=True)
            by_code = {option.code: chance for option, chance in chances if not option.declines}
            key = prediction.question.key
            guesses[key] = likeliest(by_code, design.merges.get(key, ()))
    return guesses


def likeliest(weights: Mapping[int, float], merged: Sequence[Group]) -> tuple[int, ...]:
    """The code with the most weight, or the codes of the fused group that has.

    >>> likeliest({1: 4, 2: 3, 3: 3}, ()), likeliest({1: 4, 2: 3, 3: 3}, [Group("Yes", (2, 3))])
    ((1,), (2, 3))
    """
    fused = {code: group.codes for group in merged for code in group.codes}
    totals: dict[tuple[int, ...], float] = {}
    for code, weight in weights.items():
        codes = fused.get(code, (code,))
        totals[codes] = totals.get(codes, 0) + weight
    return max(totals, key=totals.__getitem__)
