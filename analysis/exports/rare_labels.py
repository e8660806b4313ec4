"""Words from imported cells that so few people gave that they could identify someone."""

import hashlib
import json

import numpy as np
from django.utils.translation import gettext as _

from analysis.exports.people import slices
from surveys.core.codes import MAX_CODE
from surveys.core.errors import Advice, InputError
from surveys.core.question import IMPORTED, Option, Question
from surveys.core.questionnaire import pool
from surveys.core.small_groups import SMALLEST_GROUP
from surveys.core.tables.spelling import as_number, fold
from surveys.models import Study
from surveys.studies import responses
from surveys.studies.queries import asked_versions


class UnreadLabels(InputError):
    """Nobody has confirmed that the study's rare labels may be published."""

    def __init__(self, labels: dict[str, list[str]]) -> None:
        self.listed, self.digest = list(labels.items()), digest_of(labels)
        problem = _(
            "A bundle holds every option's label. These come from the cells of an imported file, "
            "and fewer than %d people gave each, so they could identify someone."
        )
        listed = "".join(f"\n  {key}: {' | '.join(own)}" for key, own in labels.items())
        super().__init__(
            f"{problem % SMALLEST_GROUP}{listed}\n"
            + _("If any does, import the file as a new study, with that column as free text."),
            Advice("If none does,", "publish-labels"),
        )


def require_labels_read(study: Study, seen: str) -> None:
    """`seen` is the digest of the labels that someone has confirmed."""
    if (labels := rare_labels(study)) and digest_of(labels) != seen:
        raise UnreadLabels(labels)


def rare_labels(study: Study) -> dict[str, list[str]]:
    """By question key. A label stays after its person was erased, and is then rarest of all."""
    questions = pool(asked_versions(study)).questions
    if not (worded := {one.key: own for one in questions if (own := _from_cells(one))}):
        return {}
    counts = {key: np.zeros(MAX_CODE + 1, dtype=np.int64) for key in worded}
    for part in slices(study, responses.with_answers(study), width=len(questions)):
        for key, people in counts.items():
            people += np.bincount(part.dataset.column(key), minlength=len(people))
    return {
        key: rare
        for key, options in worded.items()
        if (rare := [one.value for one in options if counts[key][one.code] < SMALLEST_GROUP])
    }


def digest_of(labels: dict[str, list[str]]) -> str:
    return hashlib.sha256(json.dumps(labels).encode()).hexdigest()


def _from_cells(question: Question) -> list[Option]:
    """Without numbers, ways of giving no answer, and the known words of rating scales."""
    if question.origin != IMPORTED or question.ordered:
        return []
    return [one for one in question.substantive_options if as_number(fold(one.value)) is None]
