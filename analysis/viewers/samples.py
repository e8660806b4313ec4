"""Who a study's results describe, and whether two such samples are too alike to show both."""

import hashlib
from dataclasses import dataclass

import numpy as np

from analysis.core.arrays import pack, unpack
from analysis.prediction.plans import real_finishers
from surveys.core.kinds import Storage
from surveys.core.small_groups import SMALLEST_GROUP
from surveys.models import Study
from surveys.studies.datasets import load_dataset
from surveys.studies.queries import published_versions


@dataclass(frozen=True)
class Sample:
    """Sorted response ids."""

    finished: np.ndarray
    analysed: np.ndarray
    # By key, a bit for each analysed person who was shown the question. Empty if all saw all.
    asked: dict[str, np.ndarray]

    @classmethod
    def unpacked(cls, packed: bytes | memoryview) -> "Sample":
        arrays = unpack(packed)
        asked = dict(zip(arrays["keys"].tolist(), arrays["asked"], strict=True))
        return cls(arrays["finished"].cumsum(), arrays["analysed"].cumsum(), asked)

    def packed(self) -> bytes:
        arrays = {
            "finished": np.diff(self.finished, prepend=0),
            "analysed": np.diff(self.analysed, prepend=0),
            "keys": np.array(list(self.asked), dtype=str),
            "asked": np.array(list(self.asked.values()), dtype=np.uint8),
        }
        return pack(arrays, compress=True)

    @property
    def digest(self) -> str:
        """The same for the same people."""
        people = b" ".join([self.finished.tobytes(), self.analysed.tobytes()])
        return hashlib.sha256(people).hexdigest()

    def is_too_like(self, other: "Sample") -> bool:
        """Whether one to nine people differ, overall or among those who were shown a question."""
        changed = [
            len(np.setxor1d(self.finished, other.finished, assume_unique=True)),
            len(np.setxor1d(self.analysed, other.analysed, assume_unique=True)),
        ]
        keys = list(self.asked.keys() | other.asked.keys())
        (own, only_own), (theirs, only_theirs) = self._count(keys, other), other._count(keys, self)
        # Viewers see no figure of fewer people, so they have none to subtract.
        has_figures = np.minimum(own, theirs) >= SMALLEST_GROUP
        changed += (only_own + only_theirs)[has_figures].tolist()
        return any(0 < people < SMALLEST_GROUP for people in changed)

    def _count(self, keys: list[str], other: "Sample") -> tuple[np.ndarray, np.ndarray]:
        """For each key, how many were shown it, and how many of those `other` lacks."""
        everyone = np.packbits(np.ones(len(self.analysed), dtype=bool))
        rows = np.array([self.asked.get(key, everyone) for key in keys], dtype=np.uint8)
        rows = rows.reshape(len(keys), len(everyone))
        lacking = np.packbits(~np.isin(self.analysed, other.analysed))
        return np.bitwise_count(rows).sum(axis=1), np.bitwise_count(rows & lacking).sum(axis=1)


def sample_of(study: Study) -> Sample:
    people = real_finishers(study)
    rows = np.array(people.values_list("id", "included"), dtype=np.int64).reshape(-1, 2)
    finished, analysed = np.sort(rows[:, 0]), np.sort(rows[rows[:, 1] == 1, 0])
    versions = published_versions(study)
    if len(versions) < 2 and not any(one.questionnaire.has_flow for one in versions):
        return Sample(finished, analysed, {})
    dataset = load_dataset(study, people.filter(included=True))
    questions = [one for one in dataset.questionnaire.questions if one.storage is not Storage.TEXT]
    bits = np.packbits(dataset.shown_in(questions).T, axis=1)
    asked = {question.key: row for question, row in zip(questions, bits, strict=True)}
    return Sample(finished, dataset.response_ids, asked)
