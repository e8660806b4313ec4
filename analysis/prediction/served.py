"""Reading a study's served model, and predicting with it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from pydantic import BaseModel

from analysis.core.arrays import unpack
from analysis.core.prediction.live import LiveModel
from analysis.core.prediction.serving import unpack_model
from analysis.core.prediction.targets import Group
from analysis.models.served import ServedModel
from surveys.core.errors import InputError
from surveys.core.questionnaire import Option, Question, Questionnaire, Role
from surveys.models import Study
from surveys.studies.queries import pooled_questionnaire


class ServedQuestion(BaseModel):
    key: str
    codes: list[int]
    # Options such as "Prefer not to say" are never modelled, and keep these shares.
    declined: dict[int, float]
    modelled: bool


class ServedTrait(BaseModel):
    key: str
    name: str
    mean: float
    sd: float


class ServedLayout(BaseModel):
    """The columns and targets of the stored arrays, as they were at training."""

    people: int
    items: list[str]
    traits: list[ServedTrait]
    questions: list[ServedQuestion]


@dataclass(frozen=True)
class Prediction:
    """One question's predicted answers, over its original options even if they are fused."""

    question: Question
    options: tuple[Option, ...]
    probabilities: np.ndarray  # (people, options): rows sum to 1 and hold no 0
    shares: np.ndarray  # of the study's own people
    modelled: bool  # if not, the probabilities are the answer shares

    def grouped(self, merged: Sequence[Group]) -> tuple[list[Group], np.ndarray]:
        """The classes under a fusion, and an (options, classes) matrix that sums into them."""
        fused = {code: group for group in merged for code in group.codes}
        of_option = [fused.get(each.code, Group(each.label, (each.code,))) for each in self.options]
        groups = list(dict.fromkeys(of_option))
        return groups, np.eye(len(groups))[[groups.index(group) for group in of_option]]


@dataclass(frozen=True)
class Predictor:
    """One retrain's models, matched by key with the questionnaire as it is now."""

    served: ServedModel
    questionnaire: Questionnaire

    @classmethod
    def of(cls, study: Study) -> Self | None:
        served = ServedModel.objects.filter(study=study).defer("membership").first()
        return cls(served, pooled_questionnaire(study)) if served else None

    @cached_property
    def layout(self) -> ServedLayout:
        return ServedLayout.model_validate(self.served.layout)

    @cached_property
    def _from_items(self) -> LiveModel:
        return unpack_model(self.served.from_items)

    @cached_property
    def _from_traits(self) -> LiveModel:
        return unpack_model(self.served.from_traits)

    def from_items(self, items: np.ndarray, model: LiveModel | None = None) -> list[Prediction]:
        """`items` is (people, items) in scale points, as `Dataset.item_points`; NaN is missing."""
        column_of = {
            item.key: at for at, item in enumerate(self.questionnaire.with_role(Role.ITEM))
        }
        items = np.asarray(items, dtype=np.float32)
        if items.ndim != 2 or items.shape[1] != len(column_of):
            raise InputError(
                f"Each person needs {len(column_of)} item answers, in the study's order."
            )
        as_trained = np.full((len(items), len(self.layout.items)), np.nan, dtype=np.float32)
        for at, key in enumerate(self.layout.items):
            if key in column_of:
                as_trained[:, at] = items[:, column_of[key]]
        return self._predict(model or self._from_items, as_trained)

    def from_traits(self, scores: Mapping[str, float | np.ndarray]) -> list[Prediction]:
        """From a score, or an array of people's scores, by trait key. One left out is average."""
        people = max(map(np.size, scores.values()), default=1)
        as_trained = np.empty((people, len(self.layout.traits)))
        for at, trait in enumerate(self.layout.traits):
            as_trained[:, at] = scores.get(trait.key, np.nan)
        return self._predict(self._from_traits, as_trained)

    def model_without(self, response_id: int) -> LiveModel | None:
        """A model that never saw this response. None if a retrain has just replaced this one."""
        unchanged = ServedModel.objects.filter(
            pk=self.served.pk, fingerprint=self.served.fingerprint
        )
        if (packed := unchanged.values_list("membership", flat=True).first()) is None:
            return None
        membership = unpack(packed)
        folds = membership["folds"][membership["response_ids"] == response_id]
        if not folds.size:
            return self._from_items
        without = self.served.folds.filter(served__in=unchanged, fold=int(folds[0])).first()
        return unpack_model(without.from_items) if without else None

    def _predict(self, model: LiveModel, inputs: np.ndarray) -> list[Prediction]:
        predictions = []
        # A fold's model has the shares of its own training rows, not of everyone.
        for served, chances, shares in zip(
            self.layout.questions, model.predict(inputs), self._from_items.shares, strict=True
        ):
            if served.key not in self.questionnaire.positions:
                continue
            question = self.questionnaire[served.key]
            option_of = {option.code: option for option in question.options}
            codes = [*served.codes, *served.declined]
            if not option_of.keys() >= set(codes):
                continue  # A draft was edited, and the retrain is still to come.
            options = tuple(option_of[code] for code in codes)
            chances, shares = (_with_declined(each, served) for each in (chances, shares[None]))
            predictions.append(Prediction(question, options, chances, shares[0], served.modelled))
        return predictions


def above_floor(predictions: list[Prediction], floor: int) -> list[Prediction]:
    """Without a model, a prediction is the answers of however few people there are."""
    return [each for each in predictions if each.modelled or not floor]


def _with_declined(probabilities: np.ndarray, question: ServedQuestion) -> np.ndarray:
    if not question.declined:
        return probabilities
    declined = np.tile(list(question.declined.values()), (len(probabilities), 1))
    return np.hstack([probabilities * (1 - declined.sum(axis=1, keepdims=True)), declined])
