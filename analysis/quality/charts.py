"""The participant flow and the spread of careless scores."""

from typing import Any

from django.utils.translation import gettext as _

from analysis.quality.queries import SCORE_BINS, Flow
from surveys.core import charts
from surveys.core.careless.reasons import FLAG_SCORE
from surveys.core.charts.drawing import line, rect, text
from surveys.core.labels import shorten

BOX_HEIGHT, ROW_HEIGHT, TRUNK = 42, 26, 16


def flow_chart(flow: Flow) -> charts.Chart:
    """Three stages, with a branch for each reason to leave between them."""
    stages = [
        (_("Started"), flow.started, flow.unfinished),
        (_("Finished"), flow.finished, flow.excluded),
        (_("Analysed"), flow.analysed, None),
    ]
    marks, rows, y = [], [], 0
    for stage, people, leaving in stages:
        tone = "good" if leaving is None else "accent"
        marks.append(rect(0, y, "100%", BOX_HEIGHT, tone, rx=8, fill_opacity=0.12))
        marks += _counted(stage, people, TRUNK - 2, y + 26, "ink", font_size=15, font_weight=600)
        rows.append([stage, people])
        y += BOX_HEIGHT
        if leaving is None:
            break
        top = y
        for reason, count in leaving:
            y += ROW_HEIGHT
            marks.append(line(TRUNK, y - 4, TRUNK + 10, y - 4, "baseline", stroke_width=1.5))
            marks += _counted(shorten(reason, 32), count, TRUNK + 16, y, "soft", font_size=12.5)
            rows.append([reason, count])
        y += 22
        marks.append(line(TRUNK, top, TRUNK, y - 2, "baseline", stroke_width=1.5))
        for side in (-5, 5):
            marks.append(line(TRUNK + side, y - 8, TRUNK, y - 2, "baseline", stroke_width=1.5))
    summary = _("Of %(started)s people who started, %(analysed)s are analysed.") % {
        "started": charts.whole(flow.started),
        "analysed": charts.whole(flow.analysed),
    }
    if flow.kept_by_reviewer:
        kept = _("A reviewer kept %s who would otherwise be excluded.")
        summary += " " + kept % charts.whole(flow.kept_by_reviewer)
    header = [_("Stage or reason"), _("People")]
    return charts.Chart(_("Participant flow"), summary, header, rows, "".join(marks), y)


def score_chart(summary: dict[str, Any]) -> charts.Chart:
    edges = SCORE_BINS[1:-1].tolist()
    return charts.columns(
        _("Careless scores"),
        _("A typical person has about 0. From %g up, a person is flagged for review.") % FLAG_SCORE,
        [f"< {edges[0]}", *(f"{low} to {low + 1}" for low in edges[:-1]), f"{edges[-1]}+"],
        summary["scores"],
        x_name=_("Careless score"),
        y_name=_("People"),
    )


def _counted(label: str, people: int, x: int, y: int, tone: str, **style: Any) -> list[str]:
    return [
        text(x, y, label, tone, **style),
        text("100%", y, charts.whole(people), tone, dx=-12, text_anchor="end", **style),
    ]
