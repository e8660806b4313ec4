"""The review queue: pages of people, each with what a reviewer needs to judge them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from django.db.models import Q, QuerySet

from analysis.models.quality import Assessment, Screening
from analysis.quality.screening import rules_of
from surveys.core.careless.answer_rules import broken_answer_rules
from surveys.core.careless.bot_signs import signs_in_words
from surveys.core.careless.catalogue import COLUMNS
from surveys.core.careless.reasons import REASONS, broken_rules, in_words, raised_flags
from surveys.core.careless.rules import Rules
from surveys.core.codes import unpack_seconds
from surveys.core.dataset import read_answers
from surveys.core.paging import shown_order
from surveys.core.question import Question, Role
from surveys.core.questionnaire import Questionnaire
from surveys.models import Response, Study
from surveys.studies import responses
from surveys.studies.datasets import load_dataset

INDEX_DTYPE = "<f4"
RATED = (Role.ITEM, Role.ATTENTION, Role.REPEAT)


@dataclass(frozen=True)
class Person:
    response: Response
    # Their version as it was published, and in plain words.
    questionnaire: Questionnaire
    plain: Questionnaire
    rules: Rules
    # Empty until a worker has assessed this person.
    indices: dict[str, float]
    typical_seconds: Sequence[float | None]
    broken_answer_rules: Sequence[str]

    @property
    def page_seconds(self) -> tuple[float, ...]:
        return unpack_seconds(bytes(self.response.page_seconds))

    @cached_property
    def failed_checks(self) -> dict[str, str]:
        """The reason for each failed check, by its key."""
        return {c["key"]: c["reason"] for c in self.response.checks if not c["passed"]}

    @property
    def reasons(self) -> list[str]:
        """Why the person is flagged or breaks a rule, then each check that they failed."""
        signs = []
        if self.indices:
            flags, broken = raised_flags(self.indices), broken_rules(self.indices, self.rules)
            signs = [name for name in REASONS if flags[name] or broken.get(name)]
        of_indices = (in_words(name, self.indices) for name in signs)
        return [
            *(f"{words}." for words in self.broken_answer_rules),
            *of_indices,
            *signs_in_words(self.response.bot_signs),
            *self.failed_checks.values(),
        ]

    def ratings(self) -> list[tuple[Question, int]]:
        """The items and their checks, with the code of each answer, in the order shown."""
        questions, answers = self.plain.questions, bytes(self.response.answers)
        stored = [answers], [bytes(self.response.not_shown)]
        person = read_answers(self.questionnaire, np.array([self.response.pk]), *stored)
        was_shown = person.shown_in(questions)[0]
        order: Sequence[int] = range(len(questions))
        if self.response.source != Response.Source.IMPORTED:
            order = shown_order(self.questionnaire, self.response.order_seed)
        rated = (at for at in order if was_shown[at] and questions[at].role in RATED)
        return [(questions[at], answers[at]) for at in rated]


def listed_ids(study: Study, name: str, *, assessed: bool = True) -> QuerySet:
    """The ids of the flagged, excluded, reviewed or everyone: most suspect or latest first.

    Before anyone has been assessed, the flagged are those who failed the designed checks, or
    showed a sign of a bot.
    """
    if assessed and name in ("flagged", "everyone"):
        ranked = study.assessments.order_by("-priority", "response_id")
        if name == "flagged":
            ranked = ranked.filter(flagged=True, response__review=Response.Review.NONE)
        return ranked.values_list("response_id", flat=True)
    finished = responses.finished(study).order_by("-id")
    # The first sort key of the two short lists steers the database to an index that covers them.
    people = {
        "flagged": finished.filter(
            Q(passed_checks=False) | Q(bot_signs__gt=0), review=Response.Review.NONE
        ),
        "excluded": finished.filter(included=False).order_by("included", "-id"),
        "reviewed": responses.counted(study)
        .exclude(review=Response.Review.NONE)
        .order_by("review", "-id"),
        "everyone": finished,
    }
    return people[name].values_list("id", flat=True)


def load_people(study: Study, ids: Sequence[int], screening: Screening | None) -> list[Person]:
    """Those of `ids` who finished this study, in the order given."""
    found = responses.finished(study).in_bulk(ids)
    stored = Assessment.objects.filter(pk__in=found).values_list(
        "pk", "study__screening__index_names", "indices"
    )
    indices = {pk: _unpack(names, packed) for pk, names, packed in stored}
    versions, rules = study.versions.in_bulk(), rules_of(study)
    typical = screening.typical_seconds if screening else {}
    broken = _broken_answer_rules(study, list(found), rules)
    return [
        Person(
            found[pk],
            versions[found[pk].version_id].questionnaire,
            versions[found[pk].version_id].plain,
            rules,
            indices.get(pk, {}),
            typical.get(str(found[pk].version_id), []),
            broken.get(pk, []),
        )
        for pk in ids
        if pk in found
    ]


def _broken_answer_rules(study: Study, ids: list[int], rules: Rules) -> dict[int, list[str]]:
    if not rules.answers:
        return {}
    dataset = load_dataset(study, responses.finished(study).filter(pk__in=ids))
    broken = broken_answer_rules(dataset, rules)
    return {
        pk: [words for words, breaks in broken.items() if breaks[row]]
        for row, pk in enumerate(dataset.response_ids.tolist())
    }


def _unpack(names: list[str], packed: bytes | memoryview) -> dict[str, float]:
    """An index that was added after these were stored is not computable until the next change."""
    stored = dict(zip(names, np.frombuffer(packed, INDEX_DTYPE).tolist(), strict=True))
    return {name: stored.get(name, np.nan) for name in COLUMNS}
