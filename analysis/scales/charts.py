"""Charts of `summarise_scales`. Each is None where there is nothing to draw."""

from collections import Counter
from typing import Any

import numpy as np
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from surveys.core import charts
from surveys.core.small_groups import blanked

ACCEPTABLE_ALPHA = 0.7
MOST_COMPONENTS_SHOWN = 20
MOST_POINTS_SHOWN = 11
FAINT_LOADING = 0.2
ITEM_LABEL_CHARACTERS = 18


def alpha_chart(scales: list[dict[str, Any]]) -> charts.Chart | None:
    estimates = [
        charts.IntervalRow(
            scale["name"],
            scale["alpha"],
            scale["alpha_low"],
            scale["alpha_high"],
            charts.tone_of_trait(scale["scale"], position),
        )
        for position, scale in enumerate(scales)
        if scale["alpha"] is not None
    ]
    if not estimates:
        return None
    return charts.intervals(
        _("Alpha"),
        _("Each scale with its 95% interval. The mark is 0.70, a common minimum."),
        estimates,
        reference=ACCEPTABLE_ALPHA,
        span=(max(min(0.6, *(one.low for one in estimates)), -1), 1),
        label_header=_("Scale"),
    )


def correlation_chart(summary: dict[str, Any]) -> charts.Chart | None:
    scales = summary["scales"]
    between = _off_diagonal(summary["correlations"])
    if all(r is None for row in between for r in row):
        return None
    return charts.heatmap(
        _("Correlations between scales"),
        _("Pearson's r between scale scores. Distinct traits correlate weakly."),
        [scale["name"] for scale in scales],
        [scale["scale"] for scale in scales],
        between,
        most=1,
        label_characters=ITEM_LABEL_CHARACTERS,
    )


def scree_chart(structure: dict[str, Any]) -> charts.Chart:
    suggested = structure["suggested"]
    shown = min(len(structure["eigenvalues"]), max(MOST_COMPONENTS_SHOWN, suggested + 3))
    numbers = list(range(1, shown + 1))
    found = ngettext(
        "%d component stands above what unrelated items would give.",
        "%d components stand above what unrelated items would give.",
        suggested,
    )
    chance = structure["by_chance"][:shown]
    return charts.lines(
        _("Scree plot with parallel analysis"),
        found % suggested,
        [
            charts.Line(_("These items"), numbers, structure["eigenvalues"][:shown]),
            charts.Line(_("Unrelated items, 95th percentile"), numbers, chance, "baseline", True),
        ],
        x_name=_("Component"),
        y_name=_("Eigenvalue"),
        y_form=lambda value: f"{value:g}",
    )


def loading_chart(structure: dict[str, Any], rotation: str) -> charts.Chart:
    rotated = structure[rotation]
    summary = {
        "oblimin": _("Oblimin pattern loadings, with reverse-keyed items turned round."),
        "varimax": _("Varimax-rotated loadings, with reverse-keyed items turned round."),
    }[rotation]
    summary += " " + _("Those under 0.2 are only shaded.")
    if rotated["at_home"] is not None:
        counts = {"at_home": rotated["at_home"], "items": len(rotated["item_keys"])}
        summary += " " + _("%(at_home)d of %(items)d items load most on their own scale.") % counts
    return charts.heatmap(
        _("Factor loadings"),
        summary,
        rotated["item_keys"],
        structure["factors"],
        rotated["loadings"],
        form=_loading,
        most=1,
        corner=_("Item"),
    )


def factor_correlation_chart(structure: dict[str, Any]) -> charts.Chart | None:
    if len(names := structure["factors"]) < 2:
        return None
    return charts.heatmap(
        _("Correlations between factors"),
        _("Oblimin lets the factors correlate. These are free of the items' unreliability."),
        names,
        names,
        _off_diagonal(structure["oblimin"]["correlations"]),
        most=1,
        corner=_("Factor"),
    )


def _off_diagonal(correlations: list[list[float | None]]) -> list[list[float | None]]:
    return [
        [None if row == column else r for column, r in enumerate(cells)]
        for row, cells in enumerate(correlations)
    ]


def _loading(value: float) -> str:
    """Format a loading briefly, and a weak one as blank, so that eight factors fit a phone."""
    return f"{value:.2f}".replace("0.", ".") if abs(value) >= FAINT_LOADING else ""


def distribution_chart(scale: dict[str, Any], floor: int = 0) -> charts.Chart:
    items = scale["item_rows"]
    points = sorted({point for item in items for point in item["points"]})
    # A slider has too many points for a column each.
    groups = np.array_split(points, min(len(points), MOST_POINTS_SHOWN))
    shares = []
    for item in items:
        # Two options may be worth the same.
        people: Counter[float] = Counter()
        for point, chose in zip(item["points"], item["people"], strict=True):
            people[point] += chose
        total = sum(people.values())
        counts = [[people[point] for point in group if point in people] for group in groups]
        shown = blanked([sum(count) for count in counts if count], floor)[::-1]
        cells = [shown.pop() if count else None for count in counts]
        shares.append([cell / total if cell is not None and total else None for cell in cells])
    return charts.heatmap(
        _("Answers to each item"),
        _("The share of people at each point of the scale, before reverse keying."),
        [item["key"] for item in items],
        [f"{group[0]:g}" + f"–{group[-1]:g}" * (len(group) > 1) for group in groups],
        shares,
        form=charts.percent,
        corner=_("Item"),
    )
