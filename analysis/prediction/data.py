"""What the models are trained on."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from analysis.core.prediction.numeric import NumericTarget, Outcome
from analysis.core.prediction.overlap import Overlap
from analysis.core.prediction.sample import Sample
from analysis.core.prediction.targets import Group, Target, make_target
from analysis.models import Fusion
from analysis.prediction.background import covariates
from analysis.prediction.outcomes import numeric_outcomes
from surveys.core.dataset import Dataset
from surveys.core.question import Role
from surveys.models import Study
from surveys.studies import responses
from surveys.studies.datasets import load_dataset


@dataclass(frozen=True)
class TrainingData:
    dataset: Dataset
    merges: dict[str, list[Group]]
    revision: int
    seed: int

    @cached_property
    def items(self) -> np.ndarray:
        """float32 (people, items); NaN is missing, to be filled inside each fold."""
        return self.dataset.item_points(np.float32)

    @cached_property
    def inputs_digest(self) -> str:
        items = self.dataset.questionnaire.with_role(Role.ITEM)
        digest = hashlib.blake2b(repr([(item.key, item.points) for item in items]).encode())
        for item in items:
            digest.update(self.dataset.column(item.key).tobytes())
        return f"{digest.hexdigest()} seed {self.seed}"

    @cached_property
    def overlap(self) -> Overlap:
        return Overlap(self.dataset.questionnaire.with_role(Role.ITEM))

    @cached_property
    def everyone(self) -> Sample:
        questionnaire = self.dataset.questionnaire
        asked, traits = questionnaire.with_role(Role.ITEM), questionnaire.predictor_scales
        row_of = {item.key: row for row, item in enumerate(asked)}
        keys = np.zeros((len(asked), len(traits)), dtype=np.float32)
        for column, trait in enumerate(traits):
            keys[[row_of[key] for key in trait.items], column] = 1
            keys[[row_of[key] for key in trait.reversed], column] = -1
        return Sample.everyone(self.items, covariates(self.dataset), keys=keys, asked=asked)

    @cached_property
    def _controls_digest(self) -> str:
        digest = hashlib.blake2b(self.everyone.keys.tobytes())
        for each in self.everyone.background:
            digest.update(repr((each.name, each.is_number)).encode() + each.values.tobytes())
        return digest.hexdigest()

    def verdict_inputs(self, target: Outcome) -> str:
        """Stands for all that this target's verdict rests on, apart from its own answers."""
        left_out = self.overlap.of(*target.asked)
        return f"{self.inputs_digest} {self._controls_digest} {left_out}"

    @property
    def keys(self) -> list[str]:
        return [question.key for question in self.dataset.questionnaire.with_role(Role.QUESTION)]

    @cached_property
    def numbers(self) -> list[NumericTarget]:
        """The numbers and scales to predict. Having no classes, they are not among `keys`."""
        return [
            NumericTarget.of(one.question, one.values(self.dataset), one.asked)
            for one in numeric_outcomes(self.dataset.questionnaire).values()
        ]

    def outcomes(self, *, fused: bool = True) -> list[Outcome]:
        """The family that verdicts are corrected across: the choices, then the numbers."""
        return [*(self.target(key, fused=fused) for key in self.keys), *self.numbers]

    def target(self, key: str, *, fused: bool = True) -> Target:
        merged = self.merges.get(key, ()) if fused else ()
        return make_target(
            self.dataset.questionnaire.question(key), self.dataset.column(key), merged
        )

    def before_and_after(self, key: str) -> list[Target]:
        """The original options, then the fused ones if there are any."""
        original = self.target(key, fused=False)
        return [original, self.target(key)] if key in self.merges else [original]


def current_fusions(study: Study) -> dict[str, Fusion]:
    latest = {fusion.question_key: fusion for fusion in study.fusions.all()}
    return {key: fusion for key, fusion in latest.items() if fusion.groups}


def groups_of(fusion: Fusion) -> list[Group]:
    return [Group(group["name"], tuple(group["codes"])) for group in fusion.groups]


def current_merges(study: Study) -> dict[str, list[Group]]:
    return {key: groups_of(fusion) for key, fusion in current_fusions(study).items()}


def load_training_data(study: Study) -> TrainingData:
    # The revision is read first, so a change made meanwhile still counts as new.
    study.refresh_from_db(
        fields=["revision", "seed", "state", "closed_at_target", "target_completes"]
    )
    dataset = load_dataset(study, responses.included(study))
    return TrainingData(dataset, current_merges(study), study.revision, study.seed)
