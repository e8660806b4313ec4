"""Held-out skill as predictors are added: background, then habits, then traits or items."""

from collections.abc import Iterator, Sequence
from enum import StrEnum

import numpy as np

from analysis.core.evaluation import splits
from analysis.core.metrics import skill_by_person
from analysis.core.prediction import live
from analysis.core.prediction.answers import TrainingAnswers
from analysis.core.prediction.fitting import BACKGROUND, CONTENT, HABITS, Columns
from analysis.core.prediction.habits import Habits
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
            known = {}
            if is_live:
                model = folds.models[fold_of_row[test[0]]]
                heads = [model.heads[index] for index in members]
                known[Rung.ITEMS] = heads, model.features.of(part.items[test])
            fitted = known | _fit(part, own, [r for r in rungs if r not in known], train, test)
            for at, target in enumerate(own):
                for place, rung in enumerate(rungs):
                    heads, values = fitted[rung]
                    losses[at, place, test] = target.losses(heads[at].predict(values), test)
                usual = heads[at].baseline[None].repeat(len(test), axis=0)
                baseline[at, test] = target.losses(usual, test)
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


def _columns(sample: Sample, train: np.ndarray) -> dict[Rung, Columns]:
    """Each rung's predictors for all the people, on scales learnt from `train`."""
    scales = Habits.learn(sample.items[train], sample.agreement)
    values = scales.features.of(sample.items)
    of_items = live.in_blocks(values, scales.features.item_count)
    habits, traits = scales.of(values), of_items[CONTENT] @ sample.keys
    traits /= np.maximum(traits[train].std(axis=0), 1e-3)
    # Doubled, an even indicator has the variance 1, as the other columns do.
    background = {BACKGROUND: 2 * sample.coded_background(train)}
    return {
        Rung.BACKGROUND: background,
        Rung.HABITS: {HABITS: habits} | background,
        Rung.TRAITS: {HABITS: habits, CONTENT: traits} | background,
        Rung.ITEMS: of_items | background,
    }


def _fit(
    sample: Sample, targets: list[Outcome], rungs: list[Rung], train: np.ndarray, test: np.ndarray
) -> dict[Rung, Fitted]:
    """The rungs of one fold share the work on its answers and on its predictors."""
    columns, answers, fitted = _columns(sample, train), TrainingAnswers.of(targets, train), {}
    for rung in rungs:
        training = {block: values[train] for block, values in columns[rung].items()}
        held_out = np.concatenate([values[test] for values in columns[rung].values()], axis=1)
        fitted[rung] = answers.fit(training), held_out
    return fitted
