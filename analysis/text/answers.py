"""Predicting how the writer of a text would answer a study's items and questions.

Also gives the demonstration study simulated diaries and a text model, so that it can show this.
"""

from dataclasses import dataclass

import numpy as np
from django.db import transaction

from analysis.core.text import storage
from analysis.core.text.answers import ItemModel
from analysis.core.text.simulation import PHRASES, simulate_writing
from analysis.models import Job
from analysis.models.text import TextModel
from analysis.prediction.predicting import predict_answers
from analysis.prediction.served import Prediction
from analysis.text.estimating import load_fitted
from analysis.text.training import create_model
from surveys.core.errors import InputError
from surveys.core.question import Question, Role
from surveys.core.scores import scale_scores
from surveys.models import Response, Study, TextSample
from surveys.studies import responses
from surveys.studies.datasets import load_dataset
from surveys.studies.queries import pooled_questionnaire
from surveys.studies.revisions import mark_changed

SIMULATED_KEY = "simulated_writing"


@dataclass(frozen=True)
class TextAnswers:
    items: list[tuple[Question, float]]  # estimated answers in scale points, not reverse keyed
    predictions: list[Prediction]


def answers_from_text(*, model: TextModel, text: str) -> TextAnswers:
    if model.study is None or not model.item_model:
        raise InputError("This needs a model of a study that has writing, items and questions.")
    fitted, stored = load_fitted(model), storage.load(model.item_model)
    if reason := fitted.screen.reasons([text])[0]:
        raise InputError(reason)
    item_model: ItemModel = stored["model"]
    points = item_model.estimate(fitted.documents([text]).features(item_model.groups))[0]
    estimated = dict(zip(stored["keys"], points.tolist(), strict=True))
    items = pooled_questionnaire(model.study).with_role(Role.ITEM)
    row = np.array([[estimated.get(item.key, np.nan) for item in items]])
    return TextAnswers(
        [(item, estimated[item.key]) for item in items if item.key in estimated],
        predict_answers(study=model.study, items=row),
    )


def add_simulated_writing(*, study: Study, seed: int = 0, signal: float = 1.0) -> int:
    """Give each simulated respondent who lacks one a made-up diary entry. Returns how many."""
    simulated = responses.finished(study).filter(source=Response.Source.SIMULATED, texts=None)
    dataset = load_dataset(study, simulated)
    scores = {key: values for key, values in scale_scores(dataset).items() if key in PHRASES}
    if not scores or not len(dataset):
        return 0
    texts = simulate_writing(scores, seed=seed, signal=signal)
    samples = [
        TextSample(response_id=pk, question_key=SIMULATED_KEY, text=text)
        for pk, text in zip(dataset.response_ids.tolist(), texts, strict=True)
    ]
    with transaction.atomic():
        TextSample.objects.bulk_create(samples, batch_size=2000)
        mark_changed(study.pk)
    return len(samples)


@transaction.atomic
def add_text_model(job: Job) -> None:
    """Add simulated diaries to the demonstration study, and queue a text model of them."""
    if job.study and add_simulated_writing(study=job.study):
        create_model(name="Simulated diaries", source=job.study, user=None, allow_namesake=True)
