"""The stored verdicts, for pages. Nothing here loads answers or pandas."""

from collections import Counter
from dataclasses import dataclass

from analysis.core.model_names import LIVE
from analysis.core.prediction.targets import complete_groups, grouping_of
from analysis.core.prediction.verdicts import Standing, Verdict
from analysis.jobs import kinds
from analysis.jobs.state import JobState, job_state
from analysis.models import Evaluation, Fusion
from analysis.prediction.data import current_fusions, groups_of
from analysis.prediction.fusion_plans import fusion_histories
from surveys.core.questionnaire import Question, Role
from surveys.models import Study
from surveys.studies.queries import pooled_questionnaire


@dataclass(frozen=True)
class QuestionVerdict:
    """A question under its current grouping. `live` is None until that has been trained."""

    question: Question
    fusion: Fusion | None
    grouping: str
    standing: Standing
    live: Evaluation | None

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
    provisional: bool
    strongest: list[QuestionVerdict]
    training: JobState


def gain_of(evaluation: Evaluation) -> float | None:
    if evaluation.accuracy is None or evaluation.baseline_accuracy is None:
        return None
    return evaluation.accuracy - evaluation.baseline_accuracy


def is_provisional(study: Study) -> bool:
    return study.state in (Study.State.OPEN, Study.State.PAUSED)


def question_verdicts(study: Study) -> list[QuestionVerdict]:
    """In the questionnaire's order."""
    fusions, histories = current_fusions(study), fusion_histories(study)
    live = {(row.question_key, row.grouping): row for row in study.evaluations.filter(model=LIVE)}
    verdicts = []
    for question in pooled_questionnaire(study).with_role(Role.QUESTION):
        fusion = fusions.get(question.key)
        grouping = grouping_of(complete_groups(question, groups_of(fusion))) if fusion else ""
        standing = Standing.PROVISIONAL if is_provisional(study) else Standing.FINAL
        if histories[question.key].is_exploratory:
            standing = Standing.EXPLORATORY
        row = live.get((question.key, grouping))
        verdicts.append(QuestionVerdict(question, fusion, grouping, standing, row))
    return verdicts


def strongest_first(verdicts: list[QuestionVerdict]) -> list[QuestionVerdict]:
    def rank(each: QuestionVerdict) -> tuple[bool, float]:
        skill = each.live.skill if each.live else None
        return each.verdict != Verdict.PREDICTABLE, float("inf") if skill is None else -skill

    return sorted(verdicts, key=rank)


def headline(study: Study, verdicts: list[QuestionVerdict] | None = None) -> Headline:
    verdicts = question_verdicts(study) if verdicts is None else verdicts
    counts = Counter(each.verdict for each in verdicts)
    predictable = counts[Verdict.PREDICTABLE]
    return Headline(
        questions=len(verdicts),
        predictable=predictable,
        no_evidence=counts[Verdict.NO_EVIDENCE],
        too_few=counts[Verdict.TOO_FEW],
        provisional=is_provisional(study),
        strongest=strongest_first(verdicts)[: min(predictable, 5)],
        training=job_state(kinds.TRAIN_LIVE, study),
    )
