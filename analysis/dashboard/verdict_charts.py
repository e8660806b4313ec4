"""Why a verdict is what it is, in words and pictures."""

import math

from django.utils.translation import gettext as _

from analysis.core.prediction.ladder import Rung
from analysis.core.prediction.scrutiny import Cause, Scrutiny
from analysis.core.prediction.verdicts import ALPHA, Verdict
from analysis.prediction.charts import skill_label
from analysis.prediction.question import Explained
from analysis.prediction.verdicts import QuestionVerdict
from surveys.core import charts


def explained_by(summary: QuestionVerdict, explained: Explained | None) -> str:
    """What accounts for a link that the items seem to have by themselves, if anything does."""
    away = explained and explained.scrutiny and explained.scrutiny.explained_away
    if not away or summary.verdict != Verdict.NO_EVIDENCE or summary.is_trend:
        return ""
    return {
        Cause.UNINFORMATIVE: _("people who gave one answer or pattern throughout"),
        Cause.OVERLAP: _("items that ask the same thing"),
        Cause.BACKGROUND: _("the background, chiefly “%s”") % away.variable,
        Cause.HABITS: _("habits of answering"),
    }[away.cause]


def ladder(scrutiny: Scrutiny, *, is_numeric: bool) -> charts.Chart | None:
    if not scrutiny.ladder:
        return None
    has_background, has_traits = (r in scrutiny.ladder for r in (Rung.BACKGROUND, Rung.TRAITS))
    names = {
        Rung.BACKGROUND: _("Background"),
        Rung.HABITS: _("With habits of answering") if has_background else _("Habits of answering"),
        Rung.TRAITS: _("With trait scores"),
        Rung.ITEMS: _("With the items in their place") if has_traits else _("With the items"),
    }
    rows = [
        charts.IntervalRow(
            _("The mean") if is_numeric else _("Answer shares"), 0, 0, 0, tone="soft"
        )
    ]
    for rung in filter(scrutiny.ladder.__contains__, Rung):
        tone = "accent" if rung in (Rung.TRAITS, Rung.ITEMS) else "soft"
        rows.append(charts.IntervalRow(names[rung], **vars(scrutiny.ladder[rung]), tone=tone))
    summary = _("Held-out skill as each is added, with 95% intervals.")
    if is_numeric:
        summary = _("Held-out R² as each is added, with 95% intervals.")
    return charts.intervals(
        _("What each step adds"),
        f"{summary} {_items_against_traits(scrutiny)}".strip(),
        rows,
        form=skill_label,
        reference=0,
        label_header=_("Predicted from"),
    )


def evidence_over_time(scrutiny: Scrutiny, *, questions: int) -> charts.Chart | None:
    if len(people := sorted(scrutiny.log_e_by_people)) < 2:
        return None
    powers = [scrutiny.log_e_by_people[count] / math.log(10) for count in people]
    enough = [math.log10(questions / ALPHA)] * 2
    return charts.lines(
        _("Evidence as people arrive"),
        _(
            "At 1 the answers favour a link tenfold, and at 2 a hundredfold. Above the dashed "
            "line the test is passed, whatever the other questions show."
        ),
        [
            charts.Line(_("Enough"), [people[0], people[-1]], enough, "baseline", dashed=True),
            charts.Line(_("Evidence"), people, powers),
        ],
        x_name=_("People"),
        y_name=_("Evidence, in powers of ten"),
        y_form=lambda power: f"{round(power, 1):zg}".replace("-", "−"),
    )


def _items_against_traits(scrutiny: Scrutiny) -> str:
    if (advantage := scrutiny.items_advantage) is None:
        return ""
    before = scrutiny.ladder[Rung.HABITS].value
    if advantage.low > 0 and scrutiny.ladder[Rung.ITEMS].value > before:
        return _("The items say more than the trait scores.")
    if advantage.high < 0 and scrutiny.ladder[Rung.TRAITS].value > before:
        return _("The trait scores predict better than the items.")
    return _("There is no clear difference between items and trait scores.")
