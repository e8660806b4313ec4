"""Building and storing the served model."""

import hashlib
from collections.abc import Sequence

import numpy as np

from analysis.core.arrays import pack
from analysis.core.prediction import live
from analysis.core.prediction.numeric import Outcome
from analysis.core.prediction.serving import pack_model
from analysis.core.prediction.targets import Target
from analysis.models.served import FoldModel, ServedModel
from analysis.prediction.data import TrainingData
from analysis.prediction.served import (
    COVERED,
    ServedLayout,
    ServedNumber,
    ServedQuestion,
    ServedTrait,
)
from surveys.core.codes import MAX_CODE, UNANSWERED
from surveys.core.question import Role
from surveys.core.scores import scale_scores
from surveys.core.scoring import Scale
from surveys.models import Study


def served_fingerprint(data: TrainingData, fingerprints: Sequence[str]) -> str:
    """Identify the served model by its targets, the people in it and the scoring keys."""
    keys = [*data.keys, *(number.question.key for number in data.numbers)]
    described = repr((fingerprints, keys, scoring_keys(data))).encode()
    digest = hashlib.blake2b(described + data.dataset.response_ids.tobytes(), digest_size=16)
    return digest.hexdigest()


def scoring_keys(data: TrainingData) -> str:
    return repr(data.dataset.questionnaire.predictor_scales)


def scored_traits(data: TrainingData) -> tuple[list[Scale], np.ndarray]:
    """The predictor scales on which anyone has a score, and the scores as (people, traits)."""
    scores = scale_scores(data.dataset)
    scales = data.dataset.questionnaire.predictor_scales
    traits = [t for t in scales if not np.isnan(scores[t.key]).all()]
    columns = np.array([scores[trait.key] for trait in traits], dtype=np.float32)
    return traits, columns.reshape(len(traits), len(data.dataset)).T


def build_served(
    *,
    study: Study,
    data: TrainingData,
    targets: Sequence[Outcome],
    folds: live.FoldModels,
    fingerprint: str,
) -> tuple[ServedModel, list[FoldModel]]:
    """Unsaved rows. `targets` are the questions with their original options, then the numbers."""
    traits, scores = scored_traits(data)
    layout = ServedLayout(
        people=len(data.dataset),
        items=[item.key for item in data.dataset.questionnaire.with_role(Role.ITEM)],
        traits=[
            ServedTrait(key=t.key, name=t.name, mean=np.nanmean(column), sd=np.nanstd(column))
            for t, column in zip(traits, scores.T, strict=True)
        ],
        questions=[
            ServedQuestion(
                key=target.question.key,
                codes=[group.codes[0] for group in target.groups],
                declined=_declined_shares(data, target),
                modelled=target.trainable,
            )
            for target in targets
            if isinstance(target, Target)
        ],
        numbers=_served_numbers(data, scores),
    )
    membership = {
        "response_ids": data.dataset.response_ids,
        "folds": folds.fold_of_row.astype(np.uint8),
    }
    served = ServedModel(
        study=study,
        fingerprint=fingerprint,
        layout=layout.model_dump(mode="json"),
        from_items=pack_model(live.fit(data.items, targets)),
        from_traits=pack_model(live.fit(scores, targets)),
        membership=pack(membership),
    )
    return served, [
        FoldModel(served=served, fold=fold, from_items=pack_model(model))
        for fold, model in enumerate(folds.models)
    ]


def _served_numbers(data: TrainingData, scores: np.ndarray) -> list[ServedNumber]:
    if not (targets := data.numbers):
        return []
    of_items, of_traits = (
        map(_margins, live.fit_folds(given, targets, seed=data.seed).held_out(given, targets))
        for given in (data.items, scores)
    )
    return [
        ServedNumber(
            key=target.question.key,
            sd=float(np.nanstd(target.values)) if target.trainable else None,
            from_items=from_items,
            from_traits=from_traits,
        )
        for target, from_items, from_traits in zip(targets, of_items, of_traits, strict=True)
    ]


def _margins(held: live.AnyHeldOut | None) -> tuple[float, float]:
    if not isinstance(held, live.HeldOutNumbers):
        return 0, 0
    below, above = np.quantile(held.values - held.predicted, [0.5 - COVERED / 2, 0.5 + COVERED / 2])
    return min(float(below), 0), max(float(above), 0)


def store_served(served: ServedModel, fold_models: list[FoldModel]) -> None:
    served.save()
    served.folds.all().delete()
    FoldModel.objects.bulk_create(fold_models)


def answer_counts(target: Target) -> list[int]:
    return np.bincount(target.labels[target.answered], minlength=len(target.groups)).tolist()


def _declined_shares(data: TrainingData, target: Target) -> dict[int, float]:
    counts = np.bincount(data.dataset.column(target.question.key), minlength=MAX_CODE + 1)
    # Adding 0.5 leaves some probability for the other options, even if everyone declined.
    asked = counts[UNANSWERED + 1 :].sum() + 0.5
    declines = [option.code for option in target.question.options if option.declines]
    return {code: counts[code] / asked for code in declines if counts[code]}
