"""A question before and after fusion, as in the paper's Table III and Figure 9."""

from collections.abc import Sequence

from django.utils.translation import gettext as _

from analysis.classifiers.queries import GRID_MODELS, Cell
from analysis.core.model_names import MODEL_NAMES
from analysis.core.prediction.targets import Group
from analysis.fusion.queries import Stage
from analysis.prediction.pooling import Pools, pools_of
from surveys.core import charts
from surveys.core.question import Question
from surveys.web.template_tags import points


def distribution(title: str, pools: Pools, counts: Sequence[int], tone: str) -> charts.Chart:
    shares = [count / sum(counts) for count in counts]
    return charts.bars(
        title,
        _("Always guessing the commonest answer is right %s of the time.")
        % charts.percent(max(shares)),
        pools.names,
        [charts.Series(_("Share"), pools.totals(shares), tone)],
        most=1,
    )


def pooled(question: Question, groups: Sequence[Group], counts: Sequence[int]) -> Pools:
    return pools_of([group.name for group in groups], counts, ordered=question.ordered)


def comparison_charts(
    question: Question, before: Stage, after: Stage, floor: int = 0
) -> list[charts.Chart]:
    """Those that the results so far allow."""
    figures = []
    if any(before.counts) and any(after.counts) and min(*before.counts, *after.counts) >= floor:
        figures += [
            distribution(title, pooled(question, stage.groups, stage.counts), stage.counts, tone)
            for title, stage, tone in (
                (_("Answers before"), before, "baseline"),
                (_("Answers after"), after, "accent"),
            )
        ]
    if before.cells and after.cells:
        figures += [_accuracies(before, after), _gains(before, after)]
    return figures


def _accuracies(before: Stage, after: Stage) -> charts.Chart:
    def values(stage: Stage) -> list[float | None]:
        baseline = next(iter(stage.cells.values())).baseline
        return [*(cell.accuracy if cell else None for cell in _cells(stage)), baseline]

    return charts.bars(
        _("Accuracy before and after"),
        _("Merging raises accuracy by itself, and the baseline with it."),
        [*(MODEL_NAMES[model] for model in GRID_MODELS), _("Baseline")],
        _series(values(before), values(after)),
        most=1,
        label_header=_("Model"),
    )


def _gains(before: Stage, after: Stage) -> charts.Chart:
    def values(stage: Stage) -> list[float | None]:
        return [cell.gain if cell else None for cell in _cells(stage)]

    return charts.bars(
        _("Gain before and after"),
        _("Points of accuracy over each one’s own baseline. This is the fair comparison."),
        [MODEL_NAMES[model] for model in GRID_MODELS],
        _series(values(before), values(after)),
        form=points,
        label_header=_("Model"),
    )


def _cells(stage: Stage) -> list[Cell | None]:
    return [stage.cells.get(model) for model in GRID_MODELS]


def _series(before: list[float | None], after: list[float | None]) -> list[charts.Series]:
    return [charts.Series(_("Before"), before, "baseline"), charts.Series(_("After"), after)]
