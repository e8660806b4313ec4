"""Noticing a file of bare numbers whose people were offered fewer steps than the study has."""

from collections.abc import Mapping, Sequence

import numpy as np

from surveys.core.errors import InputError
from surveys.core.importing.advice import column_advice, column_list
from surveys.core.importing.answers import Answers
from surveys.core.importing.keying import KeyedScale
from surveys.core.importing.number_steps import KNOWN_ENDS, Ends, is_last_step
from surveys.core.importing.plan import Plan
from surveys.core.importing.scale_steps import labelled_ends
from surveys.core.question import Question
from surveys.core.questionnaire import as_read
from surveys.core.scoring import Scoring
from surveys.core.tables import Source
from surveys.core.tables.cells import distinct, option_codes
from surveys.core.tables.columns import list_names
from surveys.core.tables.spelling import as_number, canonical

# The answers that the next step should have drawn, and the people who stopped just short of it.
STRONG_EVIDENCE = 10


def check_answers_reach_ends(
    source: Source,
    plan: Plan,
    scales: Sequence[KeyedScale],
    known: Mapping[str, Question],
    answers: Mapping[str, Answers],
    scoring: Scoring,
) -> None:
    """`scales` are the study's. Those with the same ends are judged together, and then alone."""
    items: dict[Ends, dict[str, np.ndarray]] = {}
    for column in dict.fromkeys(column for scale in scales for column in scale.columns):
        if not (steps := _step_numbers(known[column], scoring)):
            continue
        ends, labels = (min(steps), max(steps)), source.value_labels.get(column, {})
        given = plan.column_scales.get(column, plan.scale)
        if (given or labelled_ends(answers[column], labels)) != ends:
            items.setdefault(ends, {})[column] = _numbers_by_row(answers[column], steps)
    for ends, alike in items.items():
        for judged in (scales, *([scale] for scale in scales)):
            own = {c: alike[c] for scale in judged for c in scale.columns if c in alike}
            if own and (seen := _shorter_ends(np.array(list(own.values())), ends)):
                names = [scale.key for scale in judged if own.keys() & scale.columns.keys()]
                raise _refusal(names, column_list(source.cells.columns, own), seen, ends)


def _step_numbers(question: Question, scoring: Scoring) -> set[float]:
    """The numbers by which a file may name the question's steps."""
    steps = as_read(question, scoring.variable(question.key)).points
    spellings = (spelling for spelling, code in option_codes(question).items() if code in steps)
    return {number for number in map(as_number, spellings) if number is not None}


def _numbers_by_row(answers: Answers, steps: set[float]) -> np.ndarray:
    places, cells = distinct(answers.column)
    values = map(canonical, cells)
    numbers = (None if value in answers.missing else as_number(value) for value in values)
    return np.array([one if one in steps else np.nan for one in numbers], dtype=np.float32)[places]


def _shorter_ends(given: np.ndarray, ends: Ends) -> Ends | None:
    """The ends of `given`, which is (items, people), if they plainly are another scale's."""
    seen = low, high = float(np.fmin.reduce(given.ravel())), float(np.fmax.reduce(given.ravel()))
    if seen == ends or not (seen in KNOWN_ENDS or low == -high < 0):
        return None
    counts = {step: int((given == step).sum()) for step in (low, low + 1, high - 1, high)}
    for end, inward, offered in ((low, low + 1, ends[0]), (high, high - 1, ends[1])):
        # People are counted too, as one person may give the same answer throughout.
        is_common = end != offered and (given == end).any(axis=0).sum() >= STRONG_EVIDENCE
        if is_common and is_last_step(counts[end], counts[inward], STRONG_EVIDENCE):
            return seen
    return None


def _refusal(scales: Sequence[str], columns: str, seen: Ends, ends: Ends) -> InputError:
    low, high = (f"{end:g}" for end in ends)
    return InputError(
        f"The study's items of {list_names(scales)} run from {low} to {high}, but this file's "
        f"answers stop sharply at {seen[0]:g} and {seen[1]:g}. Its people seem to have been "
        "offered fewer steps, so their numbers mean something else. Import it as a new study.",
        column_advice(f"If they were offered {low} to {high},", "scale", columns, f"{low}:{high}"),
    )
