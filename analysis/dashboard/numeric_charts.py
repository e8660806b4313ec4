"""The charts of a number or an outcome scale."""

from django.utils.translation import gettext as _

from analysis.core.prediction.explanations import GroupMean
from analysis.models import Evaluation
from analysis.prediction.question import Explained, Trait
from surveys.core import charts
from surveys.core.small_groups import merged_bins
from surveys.web.template_tags import amount


def distribution(live: Evaluation, floor: int = 0) -> charts.Chart:
    edges, people = (live.details["histogram"][name] for name in ("edges", "people"))
    runs = merged_bins(people, floor)
    facts = {name: amount(live.details[name]) for name in ("mean", "sd")}
    return charts.columns(
        _("Values"),
        _("%(people)s people average %(mean)s (SD %(sd)s).")
        % (facts | {"people": charts.whole(live.n)}),
        # The first edge is often the lowest value, which may be one person's answer.
        [_("Lowest") if floor and not run[0] else amount(edges[run[0]]) for run in runs],
        [sum(people[at] for at in run) for run in runs],
        x_name=_("From this value up to the next"),
        y_name=_("People"),
    )


def predicted_against_actual(live: Evaluation) -> charts.Chart:
    groups = live.details["by_prediction"]
    predicted, means, low, high = (
        [group[name] for group in groups] for name in ("predicted", "value", "low", "high")
    )
    ends = [predicted[0], predicted[-1]]
    return charts.lines(
        _("Predicted against actual"),
        _(
            "People in %(groups)d equal groups by their held-out prediction, with each group's "
            "mean and its 95%% interval. The lowest averages %(lowest)s and the highest "
            "%(highest)s."
        )
        % {"groups": len(groups), "lowest": amount(means[0]), "highest": amount(means[-1])},
        [
            charts.Line(_("Perfect"), ends, ends, "baseline", dashed=True),
            charts.Line(_("Live model"), predicted, means, low=low, high=high),
        ],
        x_name=_("Predicted"),
        y_name=_("Actual mean"),
        x_form=amount,
        y_form=amount,
    )


def trait_charts(explained: Explained, floor: int = 0) -> list[charts.Chart]:
    """The trait whose high and low thirds differ most comes first."""
    pairs = zip(explained.traits, explained.explanation.means_by_trait, strict=True)
    shown = [
        (place, trait, thirds)
        for place, (trait, thirds) in enumerate(pairs)
        if thirds[0].people and thirds[2].people
        if not any(0 < third.people < floor for third in thirds)
    ]
    shown.sort(key=lambda each: -abs(each[2][2].value - each[2][0].value))
    return [_trait_chart(*each) for each in shown]


def _trait_chart(place: int, trait: Trait, thirds: list[GroupMean]) -> charts.Chart:
    names = (_("Lowest third"), _("Middle third"), _("Highest third"))
    tone = charts.tone_of_trait(trait.key, place)
    return charts.intervals(
        trait.name,
        _("The mean in each third of this trait, with its 95% interval."),
        [
            charts.IntervalRow(name, third.value, third.low, third.high, tone)
            for name, third in zip(names, thirds, strict=True)
            if third.people
        ],
        form=amount,
        label_header=trait.name,
    )
