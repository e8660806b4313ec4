"""A question's current fusion, its earlier ones, and their effect on the scores."""

from collections import defaultdict
from dataclasses import dataclass
from difflib import get_close_matches

from django.db.models import BigIntegerField, F, QuerySet, Value

from analysis.classifiers.queries import (
    GRID_MODELS,
    Cell,
    Stored,
    cells_of,
    mean_cell,
    stored_evaluations,
)
from analysis.core.fusion.presets import preset_for
from analysis.core.model_names import LIVE, PAPER_CLASSIFIER_NAMES
from analysis.core.prediction.targets import Group, complete_groups, grouping_of
from analysis.models import Fusion
from analysis.prediction.data import current_fusions, groups_of
from analysis.prediction.fusion_plans import FusionHistory, fusion_histories, saved_grouping
from analysis.prediction.outcomes import numeric_outcomes
from surveys.core.dataset import Dataset
from surveys.core.errors import InputError
from surveys.core.question import Question, Role
from surveys.models import Response, Study
from surveys.studies import responses
from surveys.studies.datasets import load_dataset
from surveys.studies.queries import pooled_questionnaire

PREVIEW_PEOPLE = 2000
# A prime, and a multiplier near its golden section: together they scatter neighbouring ids.
HASH_RANGE, HASH_STEP = 1_000_003, 618_036


@dataclass(frozen=True)
class Stage:
    """A question under one grouping."""

    groups: tuple[Group, ...]
    counts: list[int]  # people per group; empty until the live model has run
    cells: dict[str, Cell]  # by model
    complete: bool  # every model has reported

    @property
    def smallest_group(self) -> int:
        return min(self.counts, default=0)

    @property
    def shares(self) -> list[tuple[Group, float | None]]:
        if not (people := sum(self.counts)):
            return [(group, None) for group in self.groups]
        return list(zip(self.groups, (count / people for count in self.counts), strict=True))

    @property
    def live(self) -> Cell | None:
        return self.cells.get(LIVE)

    @property
    def classifiers(self) -> Cell | None:
        """The mean of the eight."""
        return mean_cell(
            [self.cells[name] for name in PAPER_CLASSIFIER_NAMES if name in self.cells]
        )


@dataclass(frozen=True)
class FusionRecord:
    """One question's fusions. `after` is None while it has its original options."""

    question: Question
    history: FusionHistory
    before: Stage
    after: Stage | None
    saved: int  # different groupings saved
    tried: int  # different groupings saved, previewed or suggested

    @property
    def current(self) -> Fusion | None:
        return self.history.versions[-1] if self.after else None

    @property
    def standings(self) -> list[tuple[Fusion, str]]:
        """Each version, newest first, with "planned", "declared", "early" or "exploratory"."""
        return [(version, self._standing(version)) for version in self.history.versions[::-1]]

    def _standing(self, version: Fusion) -> str:
        if self.history.is_from_data(version):
            return "exploratory"
        if not self.history.follows_plan(version):
            return "early"
        plan = self.history.plan
        return "declared" if plan and plan.basis == Fusion.Basis.DECLARED else "planned"


def question_named(study: Study, key: str) -> Question:
    questions = {each.key: each for each in pooled_questionnaire(study).with_role(Role.QUESTION)}
    if key not in questions:
        if key in numeric_outcomes(pooled_questionnaire(study)):
            raise InputError(f"{key!r} is predicted as a number, so it has no options to merge.")
        near = get_close_matches(key, questions, n=5) or list(questions)[:5]
        hint = f" Its questions include: {', '.join(near)}." if near else ""
        raise InputError(f"{study.slug} has no predicted question {key!r}.{hint}")
    return questions[key]


def responses_to(study: Study, key: str) -> QuerySet[Response]:
    """Everyone who started a version that has this question."""
    versions = [one for one in study.versions.all() if key in one.questionnaire.positions]
    return responses.counted(study).filter(version__in=versions)


def fusion_record(study: Study, question: Question) -> FusionRecord:
    return _records(study, [question], stored_evaluations(study, question.key))[0]


def fusion_records(study: Study) -> list[FusionRecord]:
    """Every question for which a fusion was ever saved, previewed or suggested."""
    keys = {
        *study.fusions.values_list("question_key", flat=True),
        *study.fusion_previews.values_list("question_key", flat=True),
    }
    questions = pooled_questionnaire(study).with_role(Role.QUESTION)
    return _records(study, [q for q in questions if q.key in keys], stored_evaluations(study))


def unused_presets(study: Study) -> dict[str, list[Group]]:
    """The paper's merges that fit this study's questions, where those are not fused."""
    fused = current_fusions(study)
    questions = pooled_questionnaire(study).with_role(Role.QUESTION)
    presets = {each.key: preset_for(each) for each in questions if each.key not in fused}
    return {key: groups for key, groups in presets.items() if groups}


def preview_sample(study: Study) -> tuple[Dataset, int]:
    """Everyone analysed, or a seeded sample of about PREVIEW_PEOPLE; and how many there are."""
    included = responses.included(study)
    people = included.count()
    if people > PREVIEW_PEOPLE:
        scattered = (F("id") + Value(study.seed, BigIntegerField())) * HASH_STEP % HASH_RANGE
        drawn = included.alias(draw=scattered).filter(
            draw__lt=HASH_RANGE * PREVIEW_PEOPLE // people
        )
        # A subquery, so that the draw reads an index and only the drawn answers are fetched.
        included = Response.objects.filter(pk__in=drawn.values("pk"))
    return load_dataset(study, included), people


def _records(study: Study, questions: list[Question], stored: Stored) -> list[FusionRecord]:
    histories, previewed = fusion_histories(study), defaultdict(set)
    for key, grouping in study.fusion_previews.values_list("question_key", "grouping"):
        previewed[key].add(grouping)
    live = study.evaluations.filter(model=LIVE)
    counts = {
        (key, grouping): given
        for key, grouping, given in live.values_list("question_key", "grouping", "details__counts")
    }

    def stage(question: Question, merged: list[Group]) -> Stage:
        groups = complete_groups(question, merged)
        name = question.key, grouping_of(groups)
        # Counts stored before an option was added no longer line up with the groups.
        given = counts[name] if len(counts.get(name) or ()) == len(groups) else []
        return Stage(groups, given, cells_of(stored[name]), stored[name].keys() >= {*GRID_MODELS})

    records = []
    for question in questions:
        history = histories[question.key]
        merged = groups_of(history.versions[-1]) if history.versions else []
        saved = {saved_grouping(version) for version in history.versions if version.groups}
        before, after = stage(question, []), stage(question, merged) if merged else None
        tried = len(saved | previewed[question.key])
        records.append(FusionRecord(question, history, before, after, len(saved), tried))
    return records
