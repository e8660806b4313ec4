"""The live model as it is scored: without the items that ask the same thing as a question."""

from collections.abc import Iterator, Sequence

from analysis.core.prediction import live
from analysis.core.prediction.numeric import Outcome
from analysis.core.prediction.sample import Sample


def fair_models(
    everyone: Sample, targets: Sequence[Outcome], folds: live.FoldModels, *, seed: int
) -> Iterator[tuple[Sample, dict[int, Outcome], live.FoldModels]]:
    """As `Sample.by_overlap`, with each group's models. `folds` was fitted on all the items."""
    for part, members in everyone.by_overlap(targets):
        if part is everyone:
            yield part, members, folds.only(members)
        else:
            yield part, members, live.fit_folds(part.items, list(members.values()), seed=seed)


def fairly_held_out(
    everyone: Sample, targets: Sequence[Outcome], folds: live.FoldModels, *, seed: int
) -> Iterator[tuple[int, live.AnyHeldOut]]:
    """By the index of each target that enough people answered."""
    for part, members, models in fair_models(everyone, targets, folds, seed=seed):
        held_out = models.held_out(part.items, list(members.values()))
        yield from zip(members, filter(None, held_out), strict=True)
