"""Loading a study's people with their careless-response indices."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from django.db.models import F, QuerySet

from surveys.core.careless.answer_rules import answer_rules, broken_answer_rules
from surveys.core.careless.reasons import broken_rules, describe_rules, raised_flags
from surveys.core.careless.rules import Rules
from surveys.core.careless.screening import Fieldwork, Indices, screen
from surveys.core.dataset import stack_page_seconds
from surveys.models import Response, Study
from surveys.studies.datasets import load_with_fields
from surveys.studies.queries import pooled_questionnaire

FIELDS = (
    "version_id",
    "status",
    "source",
    "included",
    "review",
    "order_seed",
    "page_seconds",
    "bot_signs",
)


@dataclass(frozen=True)
class Screened:
    """Every array has a row per response, in the order of their ids."""

    fieldwork: Fieldwork
    status: np.ndarray
    included: np.ndarray
    review: np.ndarray
    bot_signs: np.ndarray

    @property
    def ids(self) -> np.ndarray:
        return self.fieldwork.dataset.response_ids

    @cached_property
    def indices(self) -> Indices:
        return screen(self.fieldwork)

    @cached_property
    def flags(self) -> dict[str, np.ndarray]:
        """Who deserves a look, for each reason."""
        return raised_flags(self.indices) | {"bot_signs": self.bot_signs > 0}

    def breaking(self, rules: Rules) -> np.ndarray:
        return self.any_of(self.broken(rules))

    def broken(self, rules: Rules) -> dict[str, np.ndarray]:
        """Who breaks each rule that is on, in the order in which they are applied."""
        by_answers = broken_answer_rules(self.fieldwork.dataset, rules)
        return by_answers | broken_rules(self.indices, rules)

    def any_of(self, reasons: dict[str, np.ndarray]) -> np.ndarray:
        return np.any([np.zeros(len(self.ids), dtype=bool), *reasons.values()], axis=0)

    def included_under(self, rules: Rules) -> np.ndarray:
        """Who would be analysed. A reviewer's decision beats the rules."""
        let_in = np.where(
            self.review == Response.Review.NONE,
            ~self.breaking(rules),
            self.review == Response.Review.INCLUDE,
        )
        return let_in & self.fieldwork.finished


def rules_of(study: Study) -> Rules:
    return Rules(**study.exclusion_rules)


def rules_in_words(study: Study, rules: Rules) -> dict[str, str]:
    """Each rule that is on, under the name that `Screened.broken` gives it."""
    on_answers = answer_rules(rules, pooled_questionnaire(study)) if rules.answers else {}
    return {words: words for words in on_answers} | describe_rules(rules)


def load_screened(study: Study, people: QuerySet[Response]) -> Screened:
    """`people` must hold everyone who finished, since they are the standard for the indices."""
    dataset, fields = load_with_fields(study, people, *FIELDS)
    status = np.array(fields["status"], dtype=object)
    fieldwork = Fieldwork(
        dataset,
        finished=status == Response.Status.COMPLETE.value,
        page_seconds=stack_page_seconds(fields["page_seconds"]),
        elapsed_seconds=_elapsed_seconds(people, dataset.response_ids, all(fields["page_seconds"])),
        order_seeds=np.array(fields["order_seed"], dtype=np.int64),
        shuffled=np.array(fields["source"], dtype=object) != Response.Source.IMPORTED.value,
        version_ids=np.array(fields["version_id"], dtype=np.int64),
        versions={version.pk: version.questionnaire for version in study.versions.all()},
    )
    included = np.array(fields["included"], dtype=bool)
    review, bot_signs = np.array(fields["review"], dtype=object), np.array(fields["bot_signs"])
    return Screened(fieldwork, status, included, review, bot_signs)


def _elapsed_seconds(people: QuerySet[Response], ids: np.ndarray, all_timed: bool) -> np.ndarray:
    """Seconds from start to finish, only for people without page times: dates load slowly."""
    if all_timed:
        return np.full(len(ids), np.nan)
    dated = people.filter(page_seconds=b"", finished_at__gt=F("started_at"))
    spans = dict(dated.values_list("id", F("finished_at") - F("started_at")))
    return np.array([spans[pk].total_seconds() if pk in spans else np.nan for pk in ids.tolist()])
