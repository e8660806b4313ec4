"""Reading a study's served model, and predicting with it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from pydantic import BaseModel

from analysis.core.arrays import unpack
from analysis.core.prediction.heads import Linear
from analysis.core.prediction.live import LiveModel
from analysis.core.prediction.serving import unpack_model
from analysis.core.prediction.targets import Group
from analysis.models.served import ServedModel
from analysis.prediction.outcomes import numeric_outcomes
from surveys.core.errors import InputError
from surveys.core.question import Option, Question, Role
from surveys.core.questionnaire import Questionnaire
from surveys.models import Study
from surveys.studies.queries import pooled_questionnaire

# The share of people whose value lies in the range that is given with an estimate.
COVERED = 0.8


class ServedQuestion(BaseModel):
    key: str
    codes: list[int]
    # Options such as "Prefer not to say" are never modelled, and keep these shares.
    declined: dict[int, float]
    modelled: bool


class ServedNumber(BaseModel):
    key: str
    sd: float | None  # None where too few answered to model it
    # What to add to a prediction for the ends of its range: quantiles of the held-out errors.
    from_items: tuple[float, float]
    from_traits: tuple[float, float]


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
    numbers: list[ServedNumber] = []


@dataclass(frozen=True)
class Estimate:
    """The predicted values of one number or scale."""

    key: str
    values: np.ndarray  # (people,)
    ranges: np.ndarray  # (people, 2); without columns for the mean of a group
    # Of the study's own people.
    mean: float
    sd: float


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
        return self._predict(model or self._from_items, self._items_as_trained(items))

    def estimates_from_items(
        self, items: np.ndarray, model: LiveModel | None = None
    ) -> list[Estimate]:
        margins = [number.from_items for number in self.layout.numbers]
        return self._estimate(model or self._from_items, self._items_as_trained(items), margins)

    def _items_as_trained(self, items: np.ndarray) -> np.ndarray:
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
        return as_trained

    def from_traits(self, scores: Mapping[str, float | np.ndarray]) -> list[Prediction]:
        """From a score, or an array of people's scores, by trait key. One left out is average."""
        return self._predict(self._from_traits, self._traits_as_trained(scores))

    def estimates_from_traits(self, scores: Mapping[str, float | np.ndarray]) -> list[Estimate]:
        margins = [number.from_traits for number in self.layout.numbers]
        return self._estimate(self._from_traits, self._traits_as_trained(scores), margins)

    def _traits_as_trained(self, scores: Mapping[str, float | np.ndarray]) -> np.ndarray:
        people = max(map(np.size, scores.values()), default=1)
        as_trained = np.empty((people, len(self.layout.traits)))
        for at, trait in enumerate(self.layout.traits):
            as_trained[:, at] = scores.get(trait.key, np.nan)
        return as_trained

    def model_without(self, response_id: int) -> LiveModel | None:
        """A model that never saw this response. None if a retrain has just replaced this one.

        Read `served` with its `membership`, so that the two are of the same retrain.
        """
        membership = unpack(self.served.membership)
        folds = membership["folds"][membership["response_ids"] == response_id]
        if not folds.size:
            return self._from_items
        unchanged = self.served.folds.filter(served__fingerprint=self.served.fingerprint)
        without = unchanged.filter(fold=int(folds[0])).first()
        return unpack_model(without.from_items) if without else None

    def _predict(self, model: LiveModel, inputs: np.ndarray) -> list[Prediction]:
        predictions, values = [], model.features.of(inputs.astype(np.float32))
        # A fold's model has the shares of its own training rows, not of everyone.
        for served, head, shares in zip(
            self.layout.questions, model.heads, self._from_items.baselines, strict=False
        ):
            if served.key not in self.questionnaire.positions:
                continue
            question = self.questionnaire.question(served.key)
            option_of = {option.code: option for option in question.options}
            codes = [*served.codes, *served.declined]
            if not option_of.keys() >= set(codes):
                continue  # A draft was edited, and the retrain is still to come.
            options = tuple(option_of[code] for code in codes)
            chances = _with_declined(head.predict(values), served)
            shares = _with_declined(shares[None], served)
            predictions.append(Prediction(question, options, chances, shares[0], served.modelled))
        return predictions

    def _estimate(
        self, model: LiveModel, inputs: np.ndarray, margins: Sequence[tuple[float, float]]
    ) -> list[Estimate]:
        """Without those that too few answered, or that are no longer predicted."""
        if not self.layout.numbers:
            return []
        wanted, first = numeric_outcomes(self.questionnaire), len(self.layout.questions)
        values, estimates = model.features.of(inputs.astype(np.float32)), []
        for at, (served, margin) in enumerate(
            zip(self.layout.numbers, margins, strict=True), first
        ):
            head, mean = model.heads[at], float(self._from_items.heads[at].baseline[0])
            if isinstance(head, Linear) and served.sd and served.key in wanted:
                predicted = head.predict(values)
                ranges = np.clip(predicted + margin, head.low, head.high)
                estimates.append(Estimate(served.key, predicted[:, 0], ranges, mean, served.sd))
        return estimates


def above_floor(predictions: list[Prediction], floor: int) -> list[Prediction]:
    """Without a model, a prediction is the answers of however few people there are."""
    return [each for each in predictions if each.modelled or not floor]


def _with_declined(probabilities: np.ndarray, question: ServedQuestion) -> np.ndarray:
    if not question.declined:
        return probabilities
    declined, (people, answers) = list(question.declined.values()), probabilities.shape
    joined = np.empty((people, answers + len(declined)))
    joined[:, :answers], joined[:, answers:] = probabilities * (1 - sum(declined)), declined
    return joined
