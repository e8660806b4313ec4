"""All that is stored about one question's prediction."""

from dataclasses import dataclass

from django.db.models import Q
from pydantic import BaseModel

from analysis.core.metrics import Z_95
from analysis.core.model_names import MODEL_NAMES, PAPER_CLASSIFIER_NAMES
from analysis.core.prediction.explanations import Explanation
from analysis.core.prediction.scrutiny import Scrutiny
from analysis.core.prediction.targets import complete_groups
from analysis.core.prediction.verdicts import Verdict
from analysis.models import Evaluation
from analysis.prediction.data import groups_of
from analysis.prediction.pooling import Pools, pools_of
from analysis.prediction.verdicts import QuestionVerdict
from surveys.models import Study


class Trait(BaseModel):
    """A predictor scale, as it was called when the explanation was made."""

    key: str
    name: str


class Explained(BaseModel):
    """An explanation, with the traits, items and classes that its indices referred to."""

    explanation: Explanation
    # None in what release 0.1.0 stored, until that has been computed again.
    scrutiny: Scrutiny | None = None
    traits: list[Trait]
    item_count: int
    item_texts: dict[int, str]
    codes: list[tuple[int, ...]]

    @property
    def dominant_item(self) -> str:
        """The wording of the item that does all the work, if one does."""
        if not self.explanation.one_item_does_the_work:
            return ""
        return self.item_texts[self.explanation.importances[0].column]


@dataclass(frozen=True)
class QuestionReport:
    """Results that were trained on other options than the question now has are left out."""

    summary: QuestionVerdict
    class_names: list[str]
    counts: list[int]
    evaluations: list[Evaluation]  # those with scores, the live model first
    explained: Explained | None

    @property
    def predictable(self) -> bool:
        return self.summary.verdict == Verdict.PREDICTABLE

    @property
    def pools(self) -> Pools:
        """The classes as charts show them."""
        counts = self.counts or [0] * len(self.class_names)
        return pools_of(self.class_names, counts, ordered=self.summary.question.ordered)

    @property
    def classifiers(self) -> list[Evaluation]:
        """The paper's, best first."""
        rows = [row for row in self.evaluations if row.model in PAPER_CLASSIFIER_NAMES]
        return sorted(rows, key=lambda row: -(row.accuracy or 0))

    @property
    def level_with_the_best(self) -> list[Evaluation]:
        """Classifiers whose gain is within sampling error of the best one's, that one included.

        Both gains are measured against the same baseline, and their errors count as independent.
        """
        rows = self.classifiers
        return [
            row
            for row in rows
            if (rows[0].accuracy or 0) - (row.accuracy or 0)
            <= Z_95 * (_gain_error(rows[0]) ** 2 + _gain_error(row) ** 2) ** 0.5
        ]


def question_report(study: Study, summary: QuestionVerdict) -> QuestionReport:
    groups = complete_groups(summary.question, groups_of(summary.fusion) if summary.fusion else ())
    this = {"question_key": summary.question.key, "grouping": summary.grouping}
    rows = {row.model: row for row in study.evaluations.filter(**this)}
    stored = study.explanations.filter(**this).first()
    explained = Explained.model_validate(stored.data) if stored else None
    counts = summary.live.details["counts"] if summary.live else []
    return QuestionReport(
        summary=summary,
        class_names=[group.name for group in groups],
        counts=counts if len(counts) == len(groups) else [],
        evaluations=[
            rows[name]
            for name in MODEL_NAMES
            if groups
            and name in rows
            and len(rows[name].details.get("confusion", ())) == len(groups)
        ],
        explained=explained if explained and explained.codes == [g.codes for g in groups] else None,
    )


def telling_explanations(study: Study) -> dict[tuple[str, str], Explained]:
    """Those of a finding, or of a link that was explained away, by question key and grouping."""
    found = study.evaluations.filter(verdict=Verdict.PREDICTABLE).values("question_key")
    telling = Q(question_key__in=found) | Q(data__scrutiny__explained_away__has_key="cause")
    return {
        (stored.question_key, stored.grouping): Explained.model_validate(stored.data)
        for stored in study.explanations.filter(telling)
    }


def _gain_error(row: Evaluation) -> float:
    return (row.details["gain_high"] - row.details["gain_low"]) / (2 * Z_95)
