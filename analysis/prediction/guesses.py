"""Guessing one person's answers from a model that never saw them."""

import numpy as np

from analysis.core.prediction.live import LiveModel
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
    person = (design or read_design(response.study)).answers_of(response)
    # A retrain may replace the model between two queries.
    for _ in range(ATTEMPTS):
        if not (served := ServedModel.objects.filter(study=response.study).first()):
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
            groups, into_groups = prediction.grouped(design.merges.get(prediction.question.key, ()))
            is_an_answer = [not option.declines for option in prediction.options]
            likeliest = np.argmax((prediction.probabilities[0] * is_an_answer) @ into_groups)
            guesses[prediction.question.key] = groups[likeliest].codes
    return guesses
