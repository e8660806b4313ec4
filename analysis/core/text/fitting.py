"""Fitting any method of the catalogue. A method is given training texts only."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from importlib import import_module
from typing import Any, Protocol

import numpy as np

from analysis.core.text import densities, descriptors, ensemble
from analysis.core.text.bags import Features, take
from analysis.core.text.labels import GroundTruth, Label, Predictor, RawPrediction
from analysis.core.text.methods import METHODS, Family, Method
from analysis.core.text.settings import TextSettings
from analysis.core.text.storage import storable
from surveys.core.errors import InputError

# Imported on use, because they bring scikit-learn.
LEARNER_MODULES = {
    Family.ADJECTIVES: "analysis.core.text.adjective_learners",
    Family.REDUCTION: "analysis.core.text.reduction",
    Family.GROUPS: "analysis.core.text.group_learners",
}


class Fitted(Protocol):
    def predict(self, features: Features) -> list[RawPrediction]:
        """One answer for each label."""


@storable("DensityModel")
@dataclass(frozen=True)
class DensityModel:
    of_labels: Sequence[densities.Densities]

    def predict(self, features: Features) -> list[RawPrediction]:
        return [one.predict(features) for one in self.of_labels]


@storable("DescriptorModel")
@dataclass(frozen=True)
class DescriptorModel:
    labels: Sequence[Label]
    as_in_paper: bool

    def predict(self, features: Features) -> list[RawPrediction]:
        bag = features["descriptors"]
        rows = np.split(bag.values.indices, bag.values.indptr[1:-1])
        evidence = [[bag.names[at] for at in row] for row in rows]
        answers = []
        for label in self.labels:
            scores = [
                descriptors.score(one, str(descriptors.trait_of(label.name))) for one in evidence
            ]
            index = np.array([one.paper_index if self.as_in_paper else one.lean for one in scores])
            answers.append(RawPrediction(label.low + (label.high - label.low) * index))
        return answers


@storable("Refitted")
@dataclass(frozen=True)
class RefittedOnUse:
    """A learner that cannot be stored as arrays. Its training data is stored in its place."""

    method: str
    features: Features
    truth: GroundTruth
    settings: dict[str, Any]
    groups: Sequence[Sequence[str]]  # those that each label uses

    def predict(self, features: Features) -> list[RawPrediction]:
        return [predict(features) for predict in self._predictors]

    @cached_property
    def _predictors(self) -> list[Predictor]:
        method, settings = METHODS[self.method], TextSettings(**self.settings)
        fit_one = import_module(LEARNER_MODULES[method.family]).fit
        return [
            fit_one(method.variant, {g: known[g] for g in groups}, actual, label, settings)
            for groups, (known, actual, _, label) in zip(
                self.groups, _by_label(self.features, self.truth), strict=True
            )
        ]


def check_suits(method: Method, labels: Sequence[Label]) -> None:
    """Raise InputError, before any slow work, if the method cannot run here on these labels."""
    method.usable_groups()
    for label in labels if method.family is Family.DESCRIPTORS else ():
        if not descriptors.trait_of(label.name):
            raise InputError(
                f"The descriptors know only the Big Five, and {label.name} is not named as one. "
                "Name the columns O, C, E, A and N."
            )


def fit(method: Method, features: Features, truth: GroundTruth, settings: TextSettings) -> Fitted:
    """`features` holds the method's groups and "length"."""
    if method.family is Family.LINEAR:
        return ensemble.fit(features, truth)
    if method.family is Family.DESCRIPTORS:
        return DescriptorModel(truth.labels, as_in_paper=method.key == "descriptors_paper")
    if not method.variant:
        each = _by_label(features, truth)
        return DensityModel(
            [densities.fit(f, actual, label, settings) for f, actual, _, label in each]
        )
    groups = [list(features)] * len(truth.labels)
    if method.family is Family.GROUPS and settings.select_groups:
        select = import_module(LEARNER_MODULES[method.family]).select_groups
        groups = [select(method.variant, *each, settings) for each in _by_label(features, truth)]
    used = {group: features[group] for chosen in groups for group in chosen}
    return RefittedOnUse(method.key, used, truth, asdict(settings), groups)


def _by_label(
    features: Features, truth: GroundTruth
) -> Iterator[tuple[Features, np.ndarray, np.ndarray, Label]]:
    """For each label, the features, values and authors of the texts that have it."""
    for column, label in enumerate(truth.labels):
        rows = truth.known(column)
        yield take(features, rows), truth.values[rows, column], truth.authors[rows], label
