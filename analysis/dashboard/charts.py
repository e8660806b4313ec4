"""Recruitment and trait distributions, from `summarise_sample`."""

from datetime import date
from typing import Any

from django.utils.dateformat import format as format_date
from django.utils.translation import gettext as _

from surveys.core import charts


def sample_figures(sample: dict[str, Any]) -> list[charts.Chart]:
    figures = [_trait_chart(trait, position) for position, trait in enumerate(sample["traits"])]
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


def _trait_chart(trait: dict[str, Any], position: int) -> charts.Chart:
    return charts.columns(
        trait["name"],
        _("Analysed people average %(mean).2f (SD %(sd).2f).") % trait,
        [f"{centre:.1f}" for centre in trait["centres"]],
        trait["people"],
        x_name=_("Score"),
        y_name=_("People"),
        tone=charts.tone_of_trait(trait["key"], position),
    )
