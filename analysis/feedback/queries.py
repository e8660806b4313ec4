"""One participant's results, set against the study's other participants."""

from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from typing import Any

import numpy as np
from django.db.models import QuerySet
from django.utils import timezone

from analysis.core.feedback import Agreement, agreement, norm_of
from analysis.prediction.design import Design
from analysis.prediction.guesses import held_out_guesses, likeliest
from surveys.core.codes import MAX_CODE
from surveys.core.dataset import read_answers
from surveys.core.norms import SMALLEST_SAMPLE, Norm, Rank, bundled_form, bundled_norm
from surveys.core.question import Question
from surveys.core.questionnaire import Questionnaire
from surveys.core.scores import keyed_points, score_of
from surveys.core.scoring import Scale
from surveys.models import Response, Study
from surveys.studies import responses
from surveys.studies.datasets import load_dataset
from surveys.studies.queries import published_versions
from surveys.taking.admission import valid_completes

NOBODY: dict[str, Any] = {"people": 0, "simulated": False, "scales": {}, "answers": {}}


@dataclass(frozen=True)
class TraitResult:
    trait: Scale = field(compare=False)
    # Its key in a bundled inventory, if it is exactly one of those scales.
    bundled_key: str
    score: float
    ends: tuple[float, float]
    band: tuple[float, float] | None
    rank: Rank | None
    has_norms: bool
    # The percentiles of the band's ends, where there is a rank.
    ranked_band: tuple[int, ...] = ()


@dataclass(frozen=True)
class AnswerResult:
    question: Question
    code: int
    agreement: Agreement
    # The model's guess, and whether the commonest answer would have been right in its place.
    guess: tuple[int, ...] = ()
    baseline_right: bool = False

    @property
    def label(self) -> str:
        return self.question.labels[self.code]

    @property
    def guessed(self) -> bool:
        return self.code in self.guess


def compared_people(study: Study) -> QuerySet[Response]:
    """Real, analysed people. Only the demo uses its simulated ones, and its page says so."""
    if study.is_demo:
        return responses.included(study).filter(source=Response.Source.SIMULATED)
    return valid_completes(study)


def summarise_participants(study: Study) -> dict[str, Any]:
    """Score distributions on each version's own scales, and how often each answer was given."""
    dataset = load_dataset(study, compared_people(study))
    scoring = dataset.questionnaire.scoring
    scales = {
        str(version.pk): {
            scale.key: norm_of(keyed_points(dataset, scale), score_of(dataset, scale)).model_dump(
                mode="json"
            )
            for scale in version.questionnaire.with_scoring(scoring).feedback_scales
        }
        for version in published_versions(study)
        if version.questionnaire.positions.keys() <= dataset.questionnaire.positions.keys()
    }
    answers = {}
    for question in dataset.questionnaire.compared_questions:
        counts = np.bincount(dataset.column(question.key), minlength=MAX_CODE + 1)
        answers[question.key] = [[code, int(counts[code])] for code in question.points]
    # Taken last, so that everyone who was counted finished before it.
    as_of = timezone.now().isoformat()
    return {
        "people": len(dataset),
        "simulated": study.is_demo,
        "as_of": as_of,
        "scales": scales,
        "answers": answers,
    }


def trait_results(
    response: Response, questionnaire: Questionnaire, sample: dict[str, Any]
) -> list[TraitResult]:
    stored = [bytes(response.answers)], [bytes(response.not_shown)]
    person = read_answers(questionnaire, np.array([response.pk]), *stored)
    local_norms = sample["scales"].get(str(response.version_id), {})
    results = []
    for trait in questionnaire.feedback_scales:
        score = float(score_of(person, trait)[0])
        low, high = trait.score_range(int(person.count_shown(questionnaire.items_of(trait))[0]))
        if np.isnan(score) or low == high:
            continue
        form = bundled_form(questionnaire, trait)
        bundled, key = bundled_norm(form), form[1] if form else ""
        local = Norm(**local_norms.get(trait.key, {}))
        if bundled.counts:
            margin, rank_of = bundled.margin, partial(bundled.rank)
        else:
            margin = bundled.margin if sample["simulated"] else local.margin or bundled.margin
            rank_of = partial(local.rank, among_them=_is_in(sample, response))
        band = (max(score - margin, low), min(score + margin, high)) if margin else None
        ranked_band = tuple(rank.percent for end in band or () if (rank := rank_of(end)))
        has_norms = bool(bundled.counts)
        results.append(
            TraitResult(
                trait, key, score, (low, high), band, rank_of(score), has_norms, ranked_band
            )
        )
    return results


def answer_results(
    response: Response, questionnaire: Questionnaire, sample: dict[str, Any], design: Design
) -> list[AnswerResult]:
    """`questionnaire` is the person's own version, in plain words.

    Sensitive questions are left out, since people print and share this page.
    """
    if sample["people"] < SMALLEST_SAMPLE:
        return []
    # A model that learnt from simulated people says nothing about a real one.
    would_mislead = response.study.has_simulated and not sample["simulated"]
    guesses = {} if would_mislead else held_out_guesses(response, design)
    counted, results = _is_in(sample, response), []
    for question, code in zip(questionnaire.questions, bytes(response.answers), strict=False):
        others = dict(sample["answers"].get(question.key, ()))
        if question.sensitive or code not in others:
            continue
        others[code] = max(others[code] - counted, 0)
        if not (standing := agreement(others, code)):
            continue
        commonest = likeliest(others, design.merges.get(question.key, ()))
        guess = guesses.get(question.key, ())
        results.append(AnswerResult(question, code, standing, guess, code in commonest))
    return results


def _is_in(sample: dict[str, Any], response: Response) -> bool:
    if sample["simulated"] or not (sample["people"] and response.included and response.finished_at):
        return False
    return response.finished_at <= datetime.fromisoformat(sample["as_of"])
