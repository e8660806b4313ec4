from django.utils.translation import gettext as _

from analysis.core.prediction.verdict_names import Verdict
from analysis.queries.verdicts import QuestionVerdict, strongest_first
from surveys.core import charts

MOST_QUESTIONS_SHOWN = 10


def strongest_links_chart(verdicts: list[QuestionVerdict]) -> charts.Chart | None:
    estimates = [
        charts.Estimate(
            each.question.key,
            each.live.skill,
            each.live.details["skill_low"],
            each.live.details["skill_high"],
        )
        for each in strongest_first(verdicts)[:MOST_QUESTIONS_SHOWN]
        if each.live and each.live.skill and each.verdict == Verdict.PREDICTABLE
    ]
    if not estimates:
        return None
    return charts.intervals(
        _("The strongest links"),
        _("Skill with its 95% interval. Picked for being highest, these run a little high."),
        estimates,
        form=charts.percent,
        reference=0,
        label_header=_("Question"),
    )
