"""Predicting answers with a study's served model."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from analysis.core.prediction.serving import unpack_model
from analysis.models.served import ServedModel
from analysis.queries.served import Layout, layout_of, served_model
from analysis.services import jobs
from analysis.services.live import queue_live
from surveys.core.errors import InputError
from surveys.core.questionnaire import Option, Question, Questionnaire, Role
from surveys.models import Study
from surveys.queries.studies import pooled_questionnaire


@dataclass(frozen=True)
class Prediction:
    """One question's predicted answers, over its original options even if they are fused."""

    question: Question
    options: tuple[Option, ...]
    probabilities: np.ndarray  # (people, options): rows sum to 1 and hold no 0
    shares: np.ndarray  # of the study's own people
    modelled: bool  # if not, the probabilities are the answer shares


def bring_up_to_date(*, study: Study) -> None:
    """For commands: retrain now if the study has changed, with or without a worker."""
    study.refresh_from_db(fields=["revision"])
    trained = study.runs.filter(kind="live", revision=study.revision).exclude(finished_at=None)
    if not trained.exists():
        jobs.run_now(queue_live(study=study))


def predict_answers(*, study: Study, items: np.ndarray) -> list[Prediction]:
    """`items` is (people, items) in scale points, as `Dataset.item_points`; NaN is missing."""
    served, questionnaire = _trained(study), pooled_questionnaire(study)
    layout = layout_of(served)
    column_of = {item.key: at for at, item in enumerate(questionnaire.with_role(Role.ITEM))}
    items = np.asarray(items, dtype=np.float32)
    if items.ndim != 2 or items.shape[1] != len(column_of):
        raise InputError(f"Each person needs {len(column_of)} item answers, in the study's order.")
    # The questionnaire may have gained or reordered items since the model was trained.
    as_trained = np.full((len(items), len(layout.items)), np.nan, dtype=np.float32)
    for at, key in enumerate(layout.items):
        if key in column_of:
            as_trained[:, at] = items[:, column_of[key]]
    return _predictions(questionnaire, layout, served.from_items, as_trained)


def predict_from_traits(*, study: Study, scores: Mapping[str, float]) -> list[Prediction]:
    """For one person or audience known only by trait scores. A trait left out is average."""
    served = _trained(study)
    layout = layout_of(served)
    row = np.array([[scores.get(trait.key, np.nan) for trait in layout.traits]])
    return _predictions(pooled_questionnaire(study), layout, served.from_traits, row)


def _trained(study: Study) -> ServedModel:
    if served := served_model(study):
        return served
    raise InputError(f"{study.slug!r} has no model yet. It is trained as soon as answers arrive.")


def _predictions(
    questionnaire: Questionnaire, layout: Layout, packed: bytes | memoryview, inputs: np.ndarray
) -> list[Prediction]:
    model = unpack_model(packed)
    predictions = []
    for served, chances, shares in zip(
        layout.questions, model.predict(inputs), model.shares, strict=True
    ):
        if served.key not in questionnaire.positions:
            continue
        question = questionnaire[served.key]
        option_of = {option.code: option for option in question.options}
        options = tuple(option_of[code] for code in served.codes)
        predictions.append(Prediction(question, options, chances, shares, served.modelled))
    return predictions
