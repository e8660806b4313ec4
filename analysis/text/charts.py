"""Charts of text models. A `scale` is a Label as JSON."""

from collections.abc import Sequence
from typing import Any

from django.utils.translation import gettext as _

from analysis.core.text.densities import Densities
from analysis.core.text.descriptors import TRAIT_NAMES, trait_of
from surveys.core import charts
from surveys.core.charts import Chart, IntervalRow, Line, Series

Json = dict[str, Any]


def title_of(scale: Json) -> str:
    name, trait = scale["name"], trait_of(scale["name"])
    return scale["title"] or (f"{TRAIT_NAMES[trait]} ({name})" if trait and len(name) < 5 else name)


def estimate_title(scale: Json) -> str:
    """For two classes, it names the one whose chance is estimated."""
    if not scale["classes"]:
        return title_of(scale)
    names = {"label": title_of(scale), "class": scale["classes"][1]}
    return _("%(label)s: chance of “%(class)s”") % names


def tone_of(scale: Json, position: int) -> str:
    return charts.tone_of_trait(trait_of(scale["name"]) or "", position)


def estimate_charts(labels: Sequence[Json]) -> list[Chart]:
    """One chart for the labels that share a scale."""
    by_scale: dict[tuple[bool, float, float], list[IntervalRow]] = {}
    ends = [(one["scale"]["low"], one["scale"]["high"]) for one in labels]
    for position, one in enumerate(labels):
        scale, (low, high) = one["scale"], ends[position]
        # Uploaded scores on one scale differ a little in the extremes that were seen.
        alike = [end for end in ends if abs(end[0] - low) + abs(end[1] - high) < (high - low) / 2]
        name, tone = estimate_title(scale), tone_of(scale, position)
        if one["warning"]:
            name, tone = _("%s (unsupported)") % name, "baseline"
        estimate = IntervalRow(name, one["estimate"], one["low"], one["high"], tone)
        by_scale.setdefault((bool(scale["classes"]), *alike[0]), []).append(estimate)
    return [
        charts.intervals(
            _("Estimated chances"),
            _("Each band is a 95% interval for the chance. The upright line is 50%."),
            estimates,
            form=charts.percent,
            reference=0.5,
            span=(0, 1),
        )
        if two_classes
        else charts.intervals(
            _("Estimated scores"),
            _("A writer's own score falls inside the band about 95 times in 100."),
            estimates,
            span=(min(low, *(e.low for e in estimates)), max(high, *(e.high for e in estimates))),
        )
        for (two_classes, low, high), estimates in by_scale.items()
    ]


def gain_chart(report: Json) -> Chart:
    estimates = [
        IntervalRow(
            title_of(scale),
            100 * (one["accuracy"] - one["baseline_accuracy"]),
            100 * one["gain_low"],
            100 * one["gain_high"],
            tone_of(scale, position),
        )
        for position, (scale, one) in enumerate(
            zip(report["scales"], report["labels"], strict=True)
        )
    ]
    return charts.intervals(
        _("Points of accuracy over the baseline"),
        _("On held-out authors, with 95% intervals. A band that crosses zero shows no clear gain."),
        estimates,
        form=lambda value: f"{value:+z.1f}".replace("-", "−"),
        reference=0,
    )


def calibration_chart(report: Json) -> Chart | None:
    series = [
        Line(
            estimate_title(scale),
            [part["claimed"] for part in one["calibration"]],
            [part["observed"] for part in one["calibration"]],
            tone_of(scale, position),
        )
        for position, (scale, one) in enumerate(
            zip(report["scales"], report["labels"], strict=True)
        )
        if "calibration" in one
    ]
    if not series:
        return None
    return charts.lines(
        _("Do the chances come true?"),
        _("Held-out texts, grouped by the chance they were given. The dashed line is perfect."),
        [*series, Line(_("Perfect"), [0, 1], [0, 1], "baseline", dashed=True)],
        x_name=_("Chance given"),
        y_name=_("Share in that class"),
        x_form=charts.percent,
        y_form=charts.percent,
    )


def adjective_chart(density: Densities, adjective: str, tone: str) -> Chart:
    return _density_chart(
        _("Who writes “%s”") % adjective,
        _("How often writers with each value use it. The bars are scaled to add up to 100%."),
        density.label.classes or density.centres.tolist(),
        density.shares[density.adjectives.index(adjective)].tolist(),
        tone,
    )


def text_density_chart(label: Json, tone: str) -> Chart | None:
    """None without a known adjective: the chart would say nothing about this text."""
    density = label["density"]
    if not density["adjectives"]:
        return None
    summary = _(
        "A second method, which uses only the text’s %(count)d known adjectives, so it can differ "
        "from the estimate above. Its likeliest value has a chance of %(chance)s."
    ) % {"count": density["adjectives"], "chance": charts.percent(max(density["chances"]))}
    places = label["scale"]["classes"] or density["centres"]
    return _density_chart(_("From its adjectives alone"), summary, places, density["chances"], tone)


def confidence_charts(scale: Json, fifths: Sequence[Json], tone: str) -> list[Chart]:
    error = charts.lines(
        _("Error against confidence"),
        _("Held-out texts in fifths. Confidence is the log ratio of a density's two highest bins."),
        [Line(_("Error"), [f["confidence"] for f in fifths], [f["error"] for f in fifths], tone)],
        x_name=_("Raw confidence"),
        y_name=_("Share wrong") if scale["classes"] else _("Mean absolute error"),
        x_form=charts.decimal,
    )
    claims = {
        "claimed": _("Raw claim"),
        "calibrated": _("Calibrated"),
        "right": _("Really right"),
    }
    calibration = charts.bars(
        _("Why raw confidence is not shown"),
        _("The chance that the peak is in the right bin: as claimed, as calibrated, and in fact."),
        [_("Least confident fifth"), _("Middle fifth"), _("Most confident fifth")],
        [
            Series(name, [fifth[key] for fifth in fifths[::2]], its_tone)
            for (key, name), its_tone in zip(
                claims.items(), ("baseline", tone, "soft"), strict=True
            )
        ],
        most=1,
        label_header=_("Texts"),
    )
    return [error, calibration]


def _density_chart(
    title: str, summary: str, places: Sequence[str | float], chances: Sequence[float], tone: str
) -> Chart:
    return charts.columns(
        title,
        summary,
        [place if isinstance(place, str) else f"{place:.3g}" for place in places],
        chances,
        x_name=_("Class") if isinstance(places[0], str) else _("Score"),
        y_name=_("Share"),
        tone=tone,
        form=charts.percent,
    )
