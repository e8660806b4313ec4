"""Held-out skill as predictors are added: background, then habits, then traits or items."""

from collections.abc import Iterator, Sequence
from enum import StrEnum

import numpy as np

from analysis.core.evaluation import splits
from analysis.core.metrics import skill_by_person
from analysis.core.prediction import live
from analysis.core.prediction.answers import TrainingAnswers
from analysis.core.prediction.features import Features
from analysis.core.prediction.fitting import BACKGROUND, CONTENT, HABITS, Block, Columns
from analysis.core.prediction.heads import Head
from analysis.core.prediction.learning_curve import SkillEstimate
from analysis.core.prediction.numeric import Outcome
from analysis.core.prediction.sample import Sample

# The live model stands in for the top rung if its people were at least this nearly the same.
SAME_PEOPLE = 0.98
# For one fold: each target's model, and the held-out people's features.
Fitted = tuple[list[Head], np.ndarray]


class Rung(StrEnum):
    BACKGROUND = "background"
    HABITS = "habits"  # with the background
    TRAITS = "traits"  # with the background and habits
    ITEMS = "items"  # likewise


def climb(
    sample: Sample, targets: Sequence[Outcome], rungs: Sequence[Rung], folds: live.FoldModels
) -> Iterator[tuple[int, dict[Rung, np.ndarray]]]:
    """By the index of each target that enough people answered, each person's part in each skill.

    `folds` is the live model of these targets, fitted on everyone. The rungs use its folds.
    """
    fold_of_row = folds.fold_of_row[sample.rows]
    for part, members in sample.by_overlap(targets):
        own = list(members.values())
        is_live = (
            part is sample
            and not sample.background
            and len(sample) >= SAME_PEOPLE * len(folds.fold_of_row)
        )
        losses = np.empty((len(own), len(rungs), len(part)), dtype=np.float32)
        baseline = np.empty((len(own), len(part)), dtype=np.float32)
        for train, test in splits(fold_of_row):
            # The rungs share these.
            answers, background = TrainingAnswers.of(own, train), part.coded_background(train)
            for place, rung in enumerate(rungs):
                if rung is Rung.ITEMS and is_live:
                    model = folds.models[fold_of_row[test[0]]]
                    heads = [model.heads[index] for index in members]
                    values = model.features.of(part.items[test])
                else:
                    # Doubled, an even indicator has the variance 1, as the other columns do.
                    columns = _columns(part, rung, train) | {BACKGROUND: 2 * background}
                    heads, values = _fit(columns, answers, train, test)
                for at, (target, head) in enumerate(zip(own, heads, strict=True)):
                    losses[at, place, test] = target.losses(head.predict(values), test)
            for at, (target, head) in enumerate(zip(own, heads, strict=True)):
                baseline[at, test] = target.losses(head.baseline[None].repeat(len(test), 0), test)
        for at, (index, target) in enumerate(members.items()):
            base = baseline[at, target.answered].astype(np.float64)
            of_rungs = losses[at][:, target.answered].astype(np.float64)
            skills = (skill_by_person(each, base) for each in of_rungs)
            yield index, dict(zip(rungs, skills, strict=True))


def skills_beyond(
    sample: Sample, targets: Sequence[Outcome], folds: live.FoldModels
) -> list[SkillEstimate | None]:
    """What the items add to the background and habits. None where too few answered."""
    added: list[SkillEstimate | None] = [None] * len(targets)
    for index, skills in climb(sample, targets, (Rung.HABITS, Rung.ITEMS), folds):
        added[index] = SkillEstimate.of(skills[Rung.ITEMS] - skills[Rung.HABITS])
    return added


def _columns(sample: Sample, rung: Rung, train: np.ndarray) -> dict[Block, np.ndarray]:
    columns = {}
    if rung is Rung.ITEMS:
        features = Features.learn(sample.items[train])
        columns = live.in_blocks(features.of(sample.items), features.item_count)
    elif rung is not Rung.BACKGROUND:
        items, columns[HABITS] = sample.habits(train)
        if rung is Rung.TRAITS:
            traits = items @ sample.keys
            columns[CONTENT] = traits / np.maximum(traits[train].std(axis=0), 1e-3)
    return columns


def _fit(columns: Columns, answers: TrainingAnswers, train: np.ndarray, test: np.ndarray) -> Fitted:
    training = {block: values[train] for block, values in columns.items()}
    held_out = np.concatenate([values[test] for values in columns.values()], axis=1)
    return answers.fit(training), held_out
