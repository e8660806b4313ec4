"""Trying a fusion without saving it. Both calls are quick enough to run in a request."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from analysis.core.fusion.groups import checked_groups, require_distinct_names
from analysis.core.fusion.suggestions import Suggestion, suggest
from analysis.core.metrics import Scores
from analysis.core.prediction import live
from analysis.core.prediction.overlap import Overlap
from analysis.core.prediction.targets import Group, grouping_of, make_target
from analysis.fusion.queries import preview_sample
from surveys.core.dataset import Dataset
from surveys.core.question import Question, Role
from surveys.models import Study


@dataclass(frozen=True)
class Preview:
    groups: tuple[Group, ...]
    counts: list[int]
    # The live model's scores; None where too few answered.
    before: Scores | None
    after: Scores | None
    sampled: int  # fewer than `people` in a large study
    people: int


def preview_fusion(*, study: Study, question: Question, groups: Sequence[Group]) -> Preview:
    """Score a grouping beside the original options, and count it as tried."""
    merged = checked_groups(question, groups)
    require_distinct_names(question, merged)
    dataset, people = preview_sample(study)
    codes = dataset.column(question.key)
    before, after = make_target(question, codes), make_target(question, codes, merged)
    scores: list[Scores | None] = [None]
    if before.trainable:
        targets = [before, after] if merged else [before]
        scored = live.cross_validate(_items_for(question, dataset), targets, seed=study.seed)
        scores = [held.scores if held else None for held in scored]
    if merged and scores[-1]:
        study.fusion_previews.get_or_create(question_key=question.key, grouping=after.grouping)
    counts = np.bincount(after.labels[after.answered], minlength=len(after.groups)).tolist()
    return Preview(after.groups, counts, scores[0], scores[-1], len(dataset), people)


def suggest_fusions(*, study: Study, question: Question) -> list[Suggestion]:
    """Search the answers for merges, and count each one found as tried."""
    dataset, _ = preview_sample(study)
    items, codes = _items_for(question, dataset), dataset.column(question.key)
    found = suggest(items, question, codes, seed=study.seed)
    for each in found:
        study.fusion_previews.update_or_create(
            question_key=question.key,
            grouping=grouping_of(each.groups),
            defaults={"suggested": True},
        )
    return found


def _items_for(question: Question, dataset: Dataset) -> np.ndarray:
    overlap = Overlap(dataset.questionnaire.with_role(Role.ITEM))
    return overlap.leave_out(dataset.item_points(np.float32), question)
