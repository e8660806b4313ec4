"""A summary of scales without the figures that describe fewer than `floor` people."""

from typing import Any

from analysis.scales.queries import SCALE_COLUMNS, SCORE_COLUMNS

SCALE_FIGURES = (*SCALE_COLUMNS[4:], *SCORE_COLUMNS)
ITEM_FIGURES = ("mean", "sd", "item_rest", "alpha_if_dropped")


def above_floor(summary: dict[str, Any], floor: int) -> dict[str, Any]:
    """`summary` is that of `summarise_scales`."""
    if not floor:
        return summary
    scales = [
        scale_above_floor(scale, floor)
        | {"item_rows": [_item_above_floor(item, floor) for item in scale["item_rows"]]}
        for scale in summary["scales"]
    ]
    correlations = [
        [r if people >= floor else None for r, people in zip(*row, strict=True)]
        for row in zip(summary["correlations"], summary["scored_on_both"], strict=True)
    ]
    return summary | {"scales": scales, "correlations": correlations}


def scale_above_floor(scale: dict[str, Any], floor: int) -> dict[str, Any]:
    if scale["scored"] >= floor:
        return scale
    return scale | dict.fromkeys(SCALE_FIGURES) | {"wrong_keys": []}


def _item_above_floor(item: dict[str, Any], floor: int) -> dict[str, Any]:
    return item if sum(item["people"]) >= floor else item | dict.fromkeys(ITEM_FIGURES)
