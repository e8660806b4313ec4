"""The machine's verdicts beside those of a study's participants."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from analysis.core.praise.acts import NOT_PRAISEWORTHY, PRAISEWORTHY, UNSURE
from analysis.core.prediction.verdicts import Verdict
from analysis.models.praise import AskedAct
from analysis.prediction.verdicts import QuestionVerdict, question_verdicts
from surveys.core.small_groups import blanked
from surveys.models import Study
from surveys.studies import responses
from surveys.studies.datasets import load_dataset
from surveys.studies.queries import published_versions

# In the order of their option codes, from 1.
ANSWERS = (PRAISEWORTHY, NOT_PRAISEWORTHY, "hard to tell")
FEWEST_PEOPLE = 3  # as many as the paper had judges


@dataclass(frozen=True)
class ActAgreement:
    asked: AskedAct
    counts: list[int]  # of ANSWERS
    personality: QuestionVerdict | None
    is_published: bool
    floor: int = 0

    @property
    def people(self) -> int:
        return sum(self.counts)

    @property
    def shares(self) -> list[float | None]:
        shown = blanked(self.counts, self.floor)
        return [
            None if count is None or not self.people else count / self.people for count in shown
        ]

    @property
    def majority(self) -> str:
        """The side that more than half of the participants took, if any."""
        sides = zip(ANSWERS[:2], self.counts, strict=False)
        winner = next((side for side, count in sides if 2 * count > self.people), "")
        return winner if self.people >= max(FEWEST_PEOPLE, self.floor) else ""

    @property
    def agrees(self) -> bool:
        return self.asked.verdict == self.majority


@dataclass(frozen=True)
class Agreement:
    acts: list[ActAgreement]
    decided: int  # acts on which participants have a majority
    agreed: int
    unsure: int  # of the decided acts; these count against the machine
    share: float | None
    baseline_share: float | None  # of always giving the participants' commoner verdict
    predictable: int
    may_be_habit: bool  # for some acts, which `predictable` leaves out


def count_answers(study: Study) -> dict[str, Any]:
    """For `summaries.current`: analysed people per answer, by question key."""
    dataset = load_dataset(study, responses.included(study))
    keys = study.asked_acts.values_list("question_key", flat=True)
    return {
        key: np.bincount(dataset.column(key), minlength=4)[1:4].tolist()
        for key in keys
        if key in dataset.questionnaire.positions
    }


def agreement(study: Study, counts: dict[str, Any], floor: int = 0) -> Agreement:
    personality = {one.question.key: one for one in question_verdicts(study)}
    published = {key for one in published_versions(study) for key in one.questionnaire.positions}
    drafts = study.versions.filter(published_at=None)
    drafted = {key for one in drafts for key in one.questionnaire.positions}
    acts = [
        ActAgreement(one, counts.get(key, [0, 0, 0]), personality.get(key), key in published, floor)
        for one in study.asked_acts.all()
        # A question may have been taken out of the draft again.
        if (key := one.question_key) in published or key in drafted
    ]
    decided = [act for act in acts if act.majority]
    agreed = sum(act.agrees for act in decided)
    commoner = max(sum(act.majority == side for act in decided) for side in ANSWERS)
    verdicts = [act.personality for act in acts if act.personality]
    return Agreement(
        acts=acts,
        decided=len(decided),
        agreed=agreed,
        unsure=sum(act.asked.verdict == UNSURE for act in decided),
        share=agreed / len(decided) if decided else None,
        baseline_share=commoner / len(decided) if decided else None,
        predictable=sum(
            each.verdict == Verdict.PREDICTABLE and not each.may_be_habit for each in verdicts
        ),
        may_be_habit=any(each.may_be_habit for each in verdicts),
    )
