"""Fitting a later file to a study's scoring, so that nobody who is there gets another score."""

import math
from collections.abc import Mapping, Sequence

from surveys.core.errors import InputError
from surveys.core.importing import options
from surveys.core.importing.advice import column_advice, column_list
from surveys.core.importing.answers import Answers
from surveys.core.importing.number_steps import Ends
from surveys.core.importing.options import Step
from surveys.core.importing.plan import Plan
from surveys.core.importing.scale_steps import labelled_ends
from surveys.core.question import Option, Question
from surveys.core.scoring import OptionPoints, Scale, Scoring
from surveys.core.tables import Source
from surveys.core.tables.spelling import as_number, canonical

ON_SCORING_PAGE = "on the study's Scoring page"


def check_labels(known: Question, answers: Answers, labels: Mapping[str, str]) -> None:
    """Refuse a file that gives the study's labels to other numbers."""
    by_label = {canonical(option.label): canonical(option.value) for option in known.options}
    for value, label in labels.items():
        before = by_label.get(canonical(label), value)
        moved = before not in (value, canonical(label)) and value in answers.settled
        if moved and canonical(labels.get(before, "")) != canonical(label):
            raise InputError(
                f"In {answers.name}, the file labels {value} “{label}”, which is {before} in "
                "the study. Recode the column, or import the file as a new study."
            )


def check_same_steps(
    source: Source, plan: Plan, known: Question, answers: Answers, scoring: Scoring
) -> None:
    """A 5 on seven steps is not the 5 of an earlier wave on five."""
    scales = scoring.scales_of(known.key)
    numbers = [answers.numbers.get(canonical(one.value)) for one in known.substantive_options]
    if not scales or not (own := [number for number in numbers if number is not None]):
        return
    low, high = min(own), max(own)
    given = plan.column_scales.get(answers.name, plan.scale)
    stated = given or labelled_ends(answers, source.value_labels.get(answers.name, {}))
    if not stated or stated in (scales[0].ends, (low, high)):
        return
    # Without reversed items nobody had to say where the scale ends, so the user may do so now.
    if given and given[0] <= low and high <= given[1] and not any(one.reversed for one in scales):
        return
    raise InputError(
        f"In this file {answers.name} runs from {stated[0]:g} to {stated[1]:g}, but in the study "
        f"from {low:g} to {high:g}. If the study's steps are wrong, correct them "
        f"{ON_SCORING_PAGE} first. If the two differ, import the file as a new study."
    )


def extend_scored(
    source: Source,
    plan: Plan,
    known: Question,
    answers: Answers,
    scoring: Scoring,
    published: Sequence[Option],
) -> tuple[Question, OptionPoints]:
    """A question whose points the scoring sets, with the file's new values and their points."""
    scales, points = scoring.scales_of(known.key), scoring.variable(known.key).points
    given = plan.column_scales.get(answers.name, plan.scale)
    by_label = {canonical(step.label): step.points for one in scales[:1] for step in one.steps}
    counts_itself = all(
        points[option.code] in (None, as_number(canonical(option.value)))
        for option in known.options
        if option.code in points
    )
    steps = []
    for value in (value for value in answers.counts if value not in answers.settled):
        spelling, number = answers.spellings[value], answers.numbers.get(value)
        if value in answers.off_scale:
            steps.append(Step(spelling, answers.declined.get(value, spelling), declines=True))
        elif number is not None and counts_itself:
            for scale in scales:
                _check_room(source, answers, value, scale, given)
            steps.append(Step(spelling, spelling, points=number))
        elif number is None and value in by_label:
            steps.append(Step(spelling, spelling, points=by_label[value]))
        else:
            cause = f"the study has no points for it. Add it in the editor and {ON_SCORING_PAGE}"
            raise answers.error(value, cause)
    if not steps:
        return known, {}
    added = options.as_options(answers, steps, published)
    worth = {option.code: step.points for option, step in zip(added, steps, strict=True)}
    every = points | worth

    def place(option: Option) -> float:
        return math.inf if (value := every.get(option.code)) is None else value

    return known.replace(options=sorted((*known.options, *added), key=place)), worth


def _check_room(
    source: Source, answers: Answers, value: str, scale: Scale, given: Ends | None
) -> None:
    """A scale grows only if the user says so, and if no reversed item turns on its ends."""
    number, (low, high) = answers.numbers[value], scale.ends
    if low <= number <= high:
        return
    runs = f"the scale {scale.key} runs from {low:g} to {high:g}"
    columns = column_list(source.cells.columns, {answers.name, *scale.items})
    if scale.reversed:
        cause = (
            f"{runs}. More steps would change the scores of the people who are already here, "
            f"so if it is a step, add it {ON_SCORING_PAGE} first"
        )
        raise answers.error(value, cause, columns=columns)
    if not (given and given[0] <= number <= given[1]):
        seen = [low, high, *answers.numbers.values()]
        wider = f"{math.floor(min(seen))}:{math.ceil(max(seen))}"
        advice = column_advice("If the scale is wider,", "scale", columns, wider)
        raise answers.error(value, runs, advice, columns=columns)
