"""Predicted answers as a ranked board."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from analysis.core.prediction.verdicts import Verdict
from analysis.prediction.data import groups_of
from analysis.prediction.served import Estimate, Prediction, above_floor
from analysis.prediction.verdicts import QuestionVerdict, question_verdicts
from surveys.core.question import Question
from surveys.core.small_groups import rare_columns
from surveys.models import Study

MOST_ANSWERS = 6


@dataclass(frozen=True)
class RankedAnswer:
    name: str
    probability: float
    share: float | None  # among everyone in the study, unless they are too few to show
    given: bool


@dataclass(frozen=True)
class EstimatedValue:
    value: float
    usual_range: list[float]  # empty for the mean of a group
    everyone: float
    given: float | None


@dataclass(frozen=True)
class BoardEntry:
    question: Question
    text: str
    predictable: bool
    answers: list[RankedAnswer]  # the likeliest first
    # The total variation distance from everyone's answer shares: sum(|p - share|) / 2.
    distance: float
    # A number has this in place of answers.
    number: EstimatedValue | None = None


def ranked_board(
    study: Study,
    predictions: Sequence[Prediction],
    estimates: Sequence[Estimate] = (),
    given: Mapping[str, float] | None = None,
    floor: int = 0,
) -> list[BoardEntry]:
    """Rank the answers of one person or audience. The least typical predictions come first."""
    verdicts = {each.question.key: each for each in question_verdicts(study)}
    board = [
        _number_entry(each, verdicts[each.key], (given or {}).get(each.key, math.nan))
        for each in estimates
        if each.key in verdicts
    ]
    for prediction in above_floor(list(predictions), floor):
        key = prediction.question.key
        if (summary := verdicts.get(key)) is None:
            continue
        groups, into_groups = prediction.grouped(
            groups_of(summary.fusion) if summary.fusion else ()
        )
        chances, shares = prediction.probabilities[0] @ into_groups, prediction.shares @ into_groups
        people = summary.live.n if summary.live else 0
        rare = rare_columns([[round(share * people) for share in shares]], floor)
        shown = [None if at in rare else share for at, share in enumerate(shares.tolist())]
        answers = [
            RankedAnswer(group.name, chance, share, (given or {}).get(key) in group.codes)
            for group, chance, share in zip(groups, chances.tolist(), shown, strict=True)
        ]
        answers.sort(key=lambda answer: -answer.probability)
        board.append(
            BoardEntry(
                question=prediction.question,
                text=summary.text,
                predictable=summary.verdict == Verdict.PREDICTABLE,
                answers=[
                    each for at, each in enumerate(answers) if at < MOST_ANSWERS or each.given
                ],
                distance=float(abs(chances - shares).sum() / 2),
            )
        )
    return sorted(board, key=lambda entry: (not entry.predictable, -entry.distance))


def _number_entry(estimate: Estimate, summary: QuestionVerdict, given: float) -> BoardEntry:
    value = float(estimate.values[0])
    return BoardEntry(
        question=summary.question,
        text=summary.text,
        predictable=summary.verdict == Verdict.PREDICTABLE,
        answers=[],
        # That between two normal distributions with these means.
        distance=math.erf(abs(value - estimate.mean) / estimate.sd / math.sqrt(8)),
        number=EstimatedValue(
            value=value,
            usual_range=estimate.ranges[0].tolist(),
            everyone=estimate.mean,
            given=None if math.isnan(given) else given,
        ),
    )
