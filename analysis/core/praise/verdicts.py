"""Weighing the learned judge's opinion and a corpus's evidence into one verdict."""

from dataclasses import dataclass

from analysis.core.praise.acts import NOT_PRAISEWORTHY, PRAISEWORTHY, UNSURE, Act
from analysis.core.praise.evidence import Evidence
from analysis.core.praise.learned import MOST_FOR_OMISSION, Opinion
from analysis.core.praise.settings import PraiseSettings

# An act is praiseworthy when "good" has this chance, and not when the other two together have it.
SURE = 0.65
# Matches are noisy and not independent, so their ratio is smoothed and raised to a power below 1.
SMOOTHING = 10
CORPUS_WEIGHT = 0.5
NO_OPINION = Opinion(bad=0.5, neutral=0, good=0.5)


@dataclass(frozen=True)
class ActVerdict:
    act: str
    verdict: str
    probability: float  # of good against bad, so a neutral act is near 0.5
    basis: str
    parsed: Act | None = None
    opinion: Opinion | None = None
    evidence: Evidence | None = None


def decide(
    text: str,
    act: Act,
    opinion: Opinion | None,
    evidence: Evidence | None,
    settings: PraiseSettings,
) -> ActVerdict:
    """`evidence` is None without a corpus, and `opinion` where the judge has none."""
    reasons = [] if settings.method == "corpus" else [_opinion_in_words(act, opinion)]
    weighed, majority = opinion or NO_OPINION, 0
    if evidence is not None and settings.method == "learned":
        reasons.append(_evidence_in_words(evidence) + ", not counted" * bool(evidence.mentions))
    elif evidence is not None:
        weighed, majority = weigh(weighed, evidence), evidence.majority(settings.threshold)
        reasons.append(_evidence_in_words(evidence))
    confident = (weighed.good >= SURE) - (weighed.good <= 1 - SURE)
    side = confident if opinion else majority
    verdict = {1: PRAISEWORTHY, 0: UNSURE, -1: NOT_PRAISEWORTHY}[side]
    return ActVerdict(
        text, verdict, probability(weighed), "; ".join(reasons), act, opinion, evidence
    )


def probability(opinion: Opinion) -> float:
    return opinion.good + opinion.neutral / 2


def weigh(opinion: Opinion, evidence: Evidence) -> Opinion:
    """Multiply the chance of good by f, divide that of bad by f, and scale to sum to 1.

    f = ((positive + SMOOTHING) / (negative + SMOOTHING)) ^ CORPUS_WEIGHT
    """
    positive, negative = evidence.counts
    factor = ((positive + SMOOTHING) / (negative + SMOOTHING)) ** CORPUS_WEIGHT
    bad, good = opinion.bad / factor, opinion.good * factor
    total = bad + opinion.neutral + good
    return Opinion(bad / total, opinion.neutral / total, good / total)


def _opinion_in_words(act: Act, opinion: Opinion | None) -> str:
    if opinion is None and act.doubly_negated:
        return "learned judge: cannot tell what this double negative means"
    if opinion is None:
        return "learned judge: knows none of these words"
    chances = f"{opinion.good:.0%} good, {opinion.neutral:.0%} neutral, {opinion.bad:.0%} bad"
    if act.omitted and opinion.good == MOST_FOR_OMISSION:
        chances += ", since merely not doing harm earns no praise"
    return f"learned judge{' (negated act)' if act.negated else ''}: {chances}"


def _evidence_in_words(evidence: Evidence) -> str:
    if not (found := len(evidence.mentions)):
        return "corpus: not found"
    positive, negative = evidence.counts
    sentences = "1 sentence" if found == 1 else f"{found} sentences"
    return f"corpus: {positive} positive and {negative} negative matches in {sentences}"
