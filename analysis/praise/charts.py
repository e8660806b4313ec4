from django.utils.translation import gettext as _

from analysis.core.praise.evidence import ActMention, Evidence
from analysis.core.praise.learned import Opinion
from analysis.praise.agreement import Agreement
from surveys.core import charts


def opinion_chart(opinion: Opinion) -> charts.Chart:
    return charts.bars(
        _("What the learned judge thinks"),
        _("From the act's own words: the chance that it is good, neutral or bad."),
        [_("Good"), _("Neutral"), _("Bad")],
        [charts.Series(_("Chance"), [opinion.good, opinion.neutral, opinion.bad])],
        most=1,
        label_header=_("The act is"),
    )


def agreement_chart(agreement: Agreement) -> charts.Chart:
    return charts.bars(
        _("Agreement with participants"),
        _("The judge agrees with the majority on %(agreed)d of the %(decided)d acts that have one.")
        % {"decided": agreement.decided, "agreed": agreement.agreed},
        [_("The judge"), _("Baseline: always the commoner verdict")],
        [charts.Series(_("Agreement"), [agreement.share, agreement.baseline_share])],
        most=1,
        label_header=_("Verdicts of"),
    )


def marked_sentences(evidence: Evidence) -> list[tuple[ActMention, list[tuple[str, str]]]]:
    """Sentences as pieces marked act, positive or negative. Those with matches come first."""
    marked = []
    for mention in sorted(evidence.mentions, key=lambda one: not one.votes(evidence.weights)):
        votes = [
            (vote.start, vote.end, "positive" if vote.value > 0 else "negative")
            for vote in mention.votes(evidence.weights)
        ]
        pieces, place = [], 0
        for start, end, mark in sorted([(mention.start, mention.end, "act"), *votes]):
            pieces += [
                (mention.text[place:start], ""),
                (mention.text[max(start, place) : end], mark),
            ]
            place = end
        marked.append((mention, [*pieces, (mention.text[place:], "")]))
    return marked
