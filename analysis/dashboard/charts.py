"""Recruitment and trait distributions, from `summarise_sample`."""

from datetime import date
from typing import Any

from django.utils.dateformat import format as format_date
from django.utils.translation import gettext as _

from surveys.core import charts
from surveys.core.small_groups import merged_bins


def sample_figures(sample: dict[str, Any], floor: int = 0) -> list[charts.Chart]:
    figures = [
        _trait_chart(trait, position, floor)
        for position, trait in enumerate(sample["traits"])
        if sum(trait["people"]) >= floor
    ]
    # One day would be one block as wide as the chart, repeating the count above it.
    if (recruitment := sample["recruitment"]) and len(recruitment["people"]) > 1:
        figures.insert(0, _recruitment_chart(recruitment))
    return figures


def _recruitment_chart(recruitment: dict[str, Any]) -> charts.Chart:
    days = recruitment["days_each"]
    period = _("day") if days == 1 else _("%d days") % days
    return charts.columns(
        _("Recruitment"),
        _("People who finished, per %s.") % period,
        [format_date(date.fromisoformat(day), "j M") for day in recruitment["starts"]],
        recruitment["people"],
        x_name=_("Date (UTC)"),
        y_name=_("People"),
    )


def _trait_chart(trait: dict[str, Any], position: int, floor: int) -> charts.Chart:
    runs, centres = merged_bins(trait["people"], floor), trait["centres"]
    return charts.columns(
        trait["name"],
        _("Analysed people average %(mean).2f (SD %(sd).2f).") % trait,
        [f"{centres[run[0]]:.1f}" + f"–{centres[run[-1]]:.1f}" * (len(run) > 1) for run in runs],
        [sum(trait["people"][at] for at in run) for run in runs],
        x_name=_("Score"),
        y_name=_("People"),
        tone=charts.tone_of_trait(trait["key"], position),
    )
