"""A study's pages, grouped by the researcher's steps."""

from collections.abc import Callable
from dataclasses import dataclass

from django.urls import reverse
from django.utils.functional import Promise
from django.utils.translation import gettext_lazy as _

from surveys.models import MemberRole, Study


@dataclass(frozen=True, eq=False)
class Place:
    """A page, with those whose addresses start with its own."""

    url_name: str
    label: str | Promise
    role: MemberRole = MemberRole.VIEWER
    applies_to: Callable[[Study], bool] = lambda study: True


@dataclass(frozen=True)
class Link:
    url: str
    label: str | Promise
    is_current: bool


# A step opens on its first place.
STEPS = {
    _("Overview"): [Place("overview", _("Overview"))],
    _("Design"): [
        Place("editor", _("Questionnaire")),
        Place("scoring", _("Scoring")),
        Place("plan", _("Sample size")),
    ],
    _("Fieldwork"): [
        Place("field", _("Progress")),
        Place("recruit", _("Recruit"), MemberRole.OWNER),
        Place("quality_payment", _("Payment"), MemberRole.OWNER),
    ],
    _("Data"): [
        Place("quality", _("Flow")),
        Place("quality_indices", _("Indices")),
        Place("quality_review", _("Review"), MemberRole.ANALYST),
        Place("quality_rules", _("Rules")),
        Place("import_more", _("Import"), MemberRole.ANALYST),
    ],
    _("Results"): [
        Place("statistics", _("Statistics")),
        Place("scales", _("Scales")),
        Place("questions", _("Verdicts")),
        Place("classifiers", _("Classifiers")),
        Place("fusions", _("Fusion")),
        Place("explorer", _("Explorer")),
        Place("praise_agreement", _("Acts"), applies_to=lambda study: study.asked_acts.exists()),
    ],
    _("Export"): [Place("exports", _("Export"))],
    _("Settings"): [
        Place("settings", _("General"), MemberRole.OWNER),
        Place("team", _("Team"), MemberRole.OWNER),
        Place("erase", _("Erase a person"), MemberRole.OWNER),
        Place("audit_log", _("Audit log"), MemberRole.OWNER),
    ],
}


def links_for(study: Study, role: MemberRole, path: str) -> tuple[list[Link], list[Link]]:
    """The steps that this role may open, and the places in the step that `path` belongs to."""
    urls = {
        place: reverse(place.url_name, args=[study.slug])
        for places in STEPS.values()
        for place in places
        if role >= place.role
    }
    above = (place for place, url in urls.items() if path.startswith(url))
    here = max(above, key=lambda place: len(urls[place]), default=None)
    steps, beside = [], []
    for label, places in STEPS.items():
        if allowed := [place for place in places if place in urls]:
            steps.append(Link(urls[allowed[0]], label, here in allowed))
        if here in allowed:
            beside = [place for place in allowed if place.applies_to(study)]
    return steps, [Link(urls[place], place.label, place is here) for place in beside]
