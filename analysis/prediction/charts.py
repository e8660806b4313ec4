"""Charts of prediction results: a study's best predicted questions, and each question's scores."""

from django.utils.translation import gettext as _

from analysis.core.metrics import CalibrationBin, calibration_error
from analysis.core.model_names import MODEL_NAMES
from analysis.core.prediction.verdicts import Verdict
from analysis.models import Evaluation
from analysis.prediction.pooling import Pools
from analysis.prediction.question import QuestionReport
from analysis.prediction.verdicts import QuestionVerdict, gain_of, strongest_first
from surveys.core import charts
from surveys.core.labels import short_wording
from surveys.core.small_groups import blanked
from surveys.web.template_tags import percent, points

MOST_QUESTIONS_SHOWN = 10


def skill_label(value: float) -> str:
    return percent(value, 1).replace(".0%", "%")


def strongest_links_chart(verdicts: list[QuestionVerdict]) -> charts.Chart | None:
    estimates = [
        charts.IntervalRow(
            short_wording(each.text, each.question.key) + " (R²)" * each.is_numeric,
            **each.live.details["beyond"],
        )
        for each in strongest_first(verdicts)[:MOST_QUESTIONS_SHOWN]
        if each.live and each.live.skill_beyond and each.verdict == Verdict.PREDICTABLE
    ]
    if not estimates:
        return None
    return charts.intervals(
        _("The strongest links"),
        _(
            "The skill that the items add to background and habits, with its 95% interval. "
            "The highest of many estimates tend to be too high."
        ),
        estimates,
        form=skill_label,
        reference=0,
        label_header=_("Question"),
    )


def answer_distribution(report: QuestionReport, floor: int = 0) -> charts.Chart | None:
    if not (any(report.counts) and (pools := report.pools.above_floor([report.counts], floor))):
        return None
    people, most = sum(report.counts), max(report.counts)
    facts = {
        "answer": report.class_names[report.counts.index(most)],
        "share": charts.percent(most / people),
        "people": charts.whole(people),
    }
    summary = _("The commonest answer is “%(answer)s”, given by %(share)s of %(people)s people.")
    return charts.bars(
        _("Answers"),
        (summary if most >= floor else _("%(people)s people answered.")) % facts,
        pools.names,
        [charts.Series(_("Share"), [n / people for n in pools.totals(report.counts)])],
    )


def model_comparison(report: QuestionReport) -> charts.Chart:
    estimates = [
        charts.IntervalRow(
            MODEL_NAMES[row.model],
            gain_of(row) or 0,
            row.details["gain_low"],
            row.details["gain_high"],
            tone="accent" if row == report.summary.live else "soft",
        )
        for row in report.evaluations
    ]
    return charts.intervals(
        _("Gain over the baseline"),
        _(
            "Percentage points of accuracy above always guessing the commonest answer, "
            "with 95% intervals."
        ),
        estimates,
        form=points,
        reference=0,
        label_header=_("Model"),
    )


def classifier_note(report: QuestionReport) -> str:
    """Say which classifiers cannot be told apart."""
    level = [MODEL_NAMES[row.model] for row in report.level_with_the_best]
    if not level:
        return ""
    if len(level) == len(report.classifiers):
        return _("These classifiers cannot be told apart: their order may be chance.")
    if len(level) == 1:
        return _("%s is ahead of the other classifiers by more than sampling error.") % level[0]
    return _("These cannot be told apart at the top: %s.") % ", ".join(level)


def confusion(report: QuestionReport, row: Evaluation, floor: int = 0) -> charts.Chart:
    title = _("Confusion matrix: %s") % MODEL_NAMES[row.model]
    return confusion_of(title, report.pools, row.details["confusion"], floor)


def confusion_of(title: str, pools: Pools, counts: list[list[int]], floor: int = 0) -> charts.Chart:
    names = pools.names
    summary = _("Rows are what people answered, and columns are the held-out predictions.")
    if len(names) < len(counts):
        summary += " " + _("Answers are pooled here, so a guess on the diagonal may be wrong.")
    cells = [blanked(row, floor) for row in (pools.members.T @ counts @ pools.members).tolist()]
    if any(None in row for row in cells):
        summary += " " + _("Blank cells hold, or would give away, fewer than %d people.") % floor
    # Columns are too narrow for wording, so they carry the rows' letters or numbers.
    if max(map(len, names)) <= 3:
        rows = columns = names
    else:
        columns = [str(place) for place in range(1, len(names) + 1)]
        rows = [f"{place}. {name}" for place, name in zip(columns, names, strict=True)]
    return charts.heatmap(
        title,
        summary,
        rows,
        columns,
        cells,
        form=charts.whole,
        corner=_("Answered ↓ Guessed →"),
        label_characters=18,
    )


def calibration_plot(live: Evaluation) -> charts.Chart:
    bins = [CalibrationBin(**part) for part in live.details["calibration"]]
    claimed, observed = [part.claimed for part in bins], [part.observed for part in bins]
    ends = [0, max(claimed + observed)]
    return charts.lines(
        _("Calibration"),
        _(
            "When the live model says 30%%, it should happen 30%% of the time. "
            "Here the two differ by %.1f points on average."
        )
        % (100 * calibration_error(bins)),
        [
            charts.Line(_("Perfect"), ends, ends, "baseline", dashed=True),
            charts.Line(_("Live model"), claimed, observed),
        ],
        x_name=_("Predicted probability"),
        y_name=_("How often it happened"),
        x_form=charts.percent,
        y_form=charts.percent,
        height=280,
    )
