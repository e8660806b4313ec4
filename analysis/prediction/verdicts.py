"""The stored verdicts, for pages. Nothing here loads answers or pandas."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from analysis.core.model_names import LIVE
from analysis.core.prediction.targets import complete_groups, grouping_of
from analysis.core.prediction.verdicts import ALPHA, Standing, Verdict
from analysis.jobs import kinds
from analysis.jobs.state import JobState, job_state
from analysis.models import Evaluation, Fusion
from analysis.prediction.data import current_fusions, groups_of
from analysis.prediction.fusion_plans import fusion_histories
from analysis.prediction.outcomes import outcomes_of
from analysis.prediction.plans import (
    as_first_answered,
    background_was_changed,
    decided_against_rules,
    is_collecting,
    rules_were_changed,
)
from surveys.core.question import Question
from surveys.core.questionnaire import Questionnaire
from surveys.models import Study
from surveys.studies.queries import pooled_questionnaire


@dataclass(frozen=True)
class QuestionVerdict:
    """A question under its current grouping. `live` is None until that has been trained."""

    question: Question
    # As a reader of results needs it, with the wording of its group.
    text: str
    # The question itself, or a scale's items.
    asked: Sequence[Question]
    fusion: Fusion | None
    grouping: str
    standing: Standing
    live: Evaluation | None
    # What was changed after answers came in, and so makes every verdict exploratory.
    late_changes: Sequence[str]
    is_scale: bool

    @property
    def is_numeric(self) -> bool:
        """Its skill is an R², and it has no accuracy."""
        return self.question.is_number

    @property
    def is_trend(self) -> bool:
        return bool(self.live and self.live.details.get("trend"))

    @property
    def may_be_habit(self) -> bool:
        return bool(self.live and self.live.details.get("may_be_habit"))

    @property
    def is_mostly_controls(self) -> bool:
        """Under half of the items' skill is left once background and habits are allowed for."""
        skill, beyond = (self.live.skill, self.live.skill_beyond) if self.live else (None, None)
        return skill is not None and beyond is not None and beyond < skill / 2

    @property
    def fails_on_skill(self) -> bool:
        """The corrected test passes, but predictions for new people are no better."""
        if self.live is None or self.verdict != Verdict.NO_EVIDENCE:
            return False
        return bool(self.live.details["p_adjusted"] <= ALPHA)

    @property
    def fails_on_correction(self) -> bool:
        if self.live is None or self.verdict != Verdict.NO_EVIDENCE:
            return False
        return bool(self.live.details["p_value"] <= ALPHA < self.live.details["p_adjusted"])

    @property
    def verdict(self) -> str:
        return self.live.verdict if self.live else ""

    @property
    def gain(self) -> float | None:
        return gain_of(self.live) if self.live else None


@dataclass(frozen=True)
class Headline:
    questions: int
    predictable: int
    no_evidence: int
    too_few: int
    trends: int
    may_be_habit: bool
    provisional: bool
    late_changes: Sequence[str]
    # As they stood at the last training: the value of `Stopping`, and the people left out.
    stopping: str
    uninformative: int
    has_numbers: bool
    strongest: list[QuestionVerdict]
    training: JobState


def gain_of(evaluation: Evaluation) -> float | None:
    if evaluation.accuracy is None or evaluation.baseline_accuracy is None:
        return None
    return evaluation.accuracy - evaluation.baseline_accuracy


def question_verdicts(study: Study) -> list[QuestionVerdict]:
    """In the questionnaire's order, then the outcome scales."""
    fusions, histories = current_fusions(study), fusion_histories(study)
    live = {(row.question_key, row.grouping): row for row in study.evaluations.filter(model=LIVE)}
    questionnaire, verdicts = pooled_questionnaire(study), []
    at_first = as_first_answered(study, questionnaire)
    changed = _late_changes(study, at_first, questionnaire)
    first_scales = {scale.items for scale in at_first.scales}
    for outcome in outcomes_of(questionnaire):
        question, scale = outcome.question, outcome.scale
        fusion = None if question.is_number else fusions.get(question.key)
        grouping = grouping_of(complete_groups(question, groups_of(fusion))) if fusion else ""
        standing = Standing.PROVISIONAL if is_collecting(study) else Standing.FINAL
        is_late = (
            scale.items not in first_scales if scale else histories[question.key].is_exploratory
        )
        if changed or is_late:
            standing = Standing.EXPLORATORY
        row = live.get((question.key, grouping))
        verdicts.append(
            QuestionVerdict(
                question,
                outcome.text,
                outcome.asked,
                fusion,
                grouping,
                standing,
                row,
                changed,
                bool(scale),
            )
        )
    return verdicts


def _late_changes(study: Study, then: Questionnaire, now: Questionnaire) -> list[str]:
    changes = []
    if background_was_changed(then, now):
        changes.append(_("The background variables were changed after answers came in."))
    if rules_were_changed(study):
        changes.append(_("The exclusion rules were changed after answers came in."))
    if people := decided_against_rules(study):
        words = ngettext(
            "A reviewer kept or excluded %d person against the rules and flags.",
            "A reviewer kept or excluded %d people against the rules and flags.",
            people,
        )
        changes.append(words % people)
    return changes


def strongest_first(verdicts: list[QuestionVerdict]) -> list[QuestionVerdict]:
    def rank(each: QuestionVerdict) -> tuple[bool, bool, float]:
        skill = each.live.skill_beyond if each.live else None
        weakness = float("inf") if skill is None else -skill
        return each.verdict != Verdict.PREDICTABLE, not each.is_trend, weakness

    return sorted(verdicts, key=rank)


def headline(study: Study, verdicts: list[QuestionVerdict] | None = None) -> Headline:
    verdicts = question_verdicts(study) if verdicts is None else verdicts
    counts = Counter(each.verdict for each in verdicts)
    predictable = counts[Verdict.PREDICTABLE]
    details: dict[str, Any] = next((each.live.details for each in verdicts if each.live), {})
    return Headline(
        questions=len(verdicts),
        predictable=predictable,
        no_evidence=counts[Verdict.NO_EVIDENCE],
        too_few=counts[Verdict.TOO_FEW],
        trends=sum(each.is_trend for each in verdicts),
        may_be_habit=any(each.may_be_habit for each in verdicts),
        provisional=is_collecting(study),
        late_changes=verdicts[0].late_changes if verdicts else (),
        stopping=details.get("stopping", ""),
        uninformative=details.get("uninformative", 0),
        has_numbers=any(each.is_numeric for each in verdicts),
        strongest=strongest_first(verdicts)[: min(predictable, 5)],
        training=job_state(kinds.TRAIN_LIVE, study),
    )
