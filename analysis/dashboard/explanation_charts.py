"""What lies behind one question's prediction, in words and pictures."""

from dataclasses import dataclass

from django.utils.translation import gettext as _

from analysis.core.evaluation import FOLDS
from analysis.core.prediction.explanations import TraitSplit
from analysis.core.prediction.features import STYLES
from analysis.core.prediction.importance import STABLE_AMONG
from analysis.core.prediction.learning_curve import MORE_PEOPLE, SkillEstimate
from analysis.prediction.charts import skill_label
from analysis.prediction.pooling import Pools
from analysis.prediction.question import Explained, Trait
from surveys.core import charts

# Less skill than this is not worth recruiting for.
WORTHWHILE_SKILL = 0.005


@dataclass(frozen=True)
class ImportanceRow:
    wording: str
    share: float
    stable_in: int
    favours: str


def importance_rows(explained: Explained, class_names: list[str]) -> list[ImportanceRow]:
    habits = {
        "extremity": _("Habit: choosing the ends of the scale"),
        "midpoint": _("Habit: choosing the middle of the scale"),
    }
    wordings = explained.item_texts | {
        explained.item_count + STYLES.index(style): wording for style, wording in habits.items()
    }
    return [
        ImportanceRow(wordings[each.column], each.share, each.stable_in, class_names[each.favours])
        for each in explained.explanation.importances
    ]


def stability_note() -> str:
    return _(
        "Each item's share of the prediction, and in how many of %(folds)d folds it was among "
        "the strongest %(few)d."
    ) % {"folds": FOLDS, "few": STABLE_AMONG}


def trait_charts(explained: Explained, pools: Pools, floor: int = 0) -> list[charts.Chart]:
    """The trait whose high and low thirds differ most comes first."""
    splits = list(enumerate(zip(explained.traits, explained.explanation.by_trait, strict=True)))
    splits.sort(key=lambda each: -abs(each[1][1].gaps).sum())
    return [
        _trait_chart(trait, split, place, shown)
        for place, (trait, split) in splits
        if (shown := pools.above_floor(split.counts, floor))
    ]


def learning_curve(explained: Explained, *, predictable: bool) -> charts.Chart:
    curve = explained.explanation.curve
    measured = charts.Line(
        _("Measured"),
        curve.people,
        [skill.value for skill in curve.skills],
        low=[skill.low for skill in curve.skills],
        high=[skill.high for skill in curve.skills],
    )
    series = [measured]
    if predictable:
        later = round(curve.people[-1] * FOLDS / (FOLDS - 1)) + MORE_PEOPLE
        ends = [measured.y[-1], measured.y[-1] + curve.added.value]
        series.append(charts.Line(_("Projected"), [curve.people[-1], later], ends, "soft", True))
    return charts.lines(
        _("Would %d more participants help?") % MORE_PEOPLE,
        _outlook(curve.added, predictable=predictable),
        series,
        x_name=_("People trained on"),
        y_name=_("Held-out skill"),
        y_form=skill_label,
    )


def _outlook(added: SkillEstimate, *, predictable: bool) -> str:
    if not predictable:
        if added.value >= WORTHWHILE_SKILL:
            return _("Perhaps. Skill rises with more people, but no link has been shown so far.")
        return _("Nothing here suggests so, though a faint link can take many more people to show.")
    if added.value < WORTHWHILE_SKILL:
        answer = _("Hardly: the curve is nearly flat.")
    else:
        answer = _("Yes, probably.") if added.low >= WORTHWHILE_SKILL else _("Perhaps a little.")
    amounts = {name: f"{100 * value:z.1f}" for name, value in vars(added).items()}
    estimate = _("They would add about %(value)s points of skill (%(low)s to %(high)s).")
    return f"{answer} {estimate % amounts}"


def _trait_chart(trait: Trait, split: TraitSplit, place: int, pools: Pools) -> charts.Chart:
    low, middle, high = map(pools.totals, split.shares)
    widest = int(abs(split.gaps @ pools.members).argmax())
    summary = _("Scores on this trait vary too little to compare.")
    if any(low) and any(high):
        summary = _("“%(answer)s”: %(high)s of the highest third, %(low)s of the lowest.") % {
            "answer": pools.names[widest],
            "high": charts.percent(high[widest]),
            "low": charts.percent(low[widest]),
        }
    series = [
        charts.Series(_("Low"), low, "rule"),
        charts.Series(_("Middle"), middle, "baseline"),
        charts.Series(_("High"), high, charts.tone_of_trait(trait.key, place)),
    ]
    return charts.bars(trait.name, summary, pools.names, series)
