"""Changes to a scoring, and the checks that keep every score right."""

from collections.abc import Container, Mapping, Sequence
from itertools import combinations
from typing import Any

from pydantic import ValidationError

from surveys.core.errors import InputError
from surveys.core.frozen import explain
from surveys.core.questionnaire import PURPOSES, Question, Questionnaire, as_read
from surveys.core.scoring import OptionPoints, Scale, Scoring, Variable
from surveys.core.steps import match_steps


def changed(scoring: Scoring, **changes: Any) -> Scoring:
    try:
        return scoring.replace(**changes)
    except ValidationError as error:
        raise InputError(explain(error)) from None


def with_scales(
    scoring: Scoring, scales: Sequence[Scale], points: Mapping[str, OptionPoints]
) -> Scoring:
    """Add these scales, or replace those that have their keys. `points` is by item."""
    merged = {scale.key: scale for scale in (*scoring.scales, *scales)}
    variables = {key: scoring.variable(key).replace(points=points[key]) for key in points}
    return changed(scoring, scales=tuple(merged.values()), variables=scoring.variables | variables)


def keeping_dropped(new: Scoring, old: Scoring, present: Container[str]) -> Scoring:
    """A file cannot speak of dropped questions and options, so these keep their old scoring."""
    scales = {scale.key: scale for scale in new.scales}
    for before in old.scales:
        dropped = {key for key in before.items if key not in present}
        if scale := scales.get(before.key):
            scales[before.key] = scale.replace(
                items=(*scale.items, *dropped),
                reversed=(*scale.reversed, *dropped.intersection(before.reversed)),
            )
        elif len(dropped) == len(before.items):
            scales[before.key] = before
    variables = {key: one for key, one in old.variables.items() if key not in present}
    return changed(new, scales=tuple(scales.values()), variables=variables | new.variables)


def following(
    scoring: Scoring, old: Question, revised: Question, codes: Mapping[int, int]
) -> Scoring:
    """The scoring after the editor turns `old` into `revised`, which may have another key.

    `codes` gives the new code of each option that stays. An option keeps its points wherever it
    moves. A setting that the edit changes takes the place of the scoring's own.
    """
    before = scoring.variable(old.key)
    now = {option.code: option for option in revised.options}
    points, relabelled = {}, set()
    for option in old.options:
        same = now.get(codes.get(option.code, 0))
        if same and option.code in before.points and same.declines == option.declines:
            points[same.code] = before.points[option.code]
            relabelled |= {same.code} if same.label != option.label else set()
    scales = scoring.scales_of(old.key)
    if scales:
        matched = match_steps(revised, scales[0].steps)
        points = matched | points | {code: matched[code] for code in relabelled & matched.keys()}
    variable = Variable(
        purpose=before.purpose if revised.role is old.role else None,
        ordered=before.ordered if revised.ordered == old.ordered else None,
        points=points,
    )
    # A published question that is saved as a new one stays in its scales, for its old answers.
    joined = [
        scale.replace(
            items=(*scale.items, revised.key),
            reversed=(*scale.reversed, *[revised.key] * (old.key in scale.reversed)),
        )
        for scale in scales
    ]
    scoring = changed(scoring, variables=scoring.variables | {revised.key: variable})
    return with_scales(scoring, joined, {})


def settled(new: Scoring, old: Scoring, pooled: Questionnaire) -> Scoring:
    """`new`, checked against every question that the study has or had, and ready to store."""
    new = new.restricted(pooled.positions)
    variables = dict(new.variables)
    for key, variable in new.variables.items():
        labels = pooled[key].labels
        # An option that a later version dropped keeps its points.
        points = (old.variable(key).points if variable.points else {}) | variable.points
        kept = {
            c: p for c, p in points.items() if c in labels and (c in variable.points or p is None)
        }
        variables[key] = variable.replace(points=kept)
    new = changed(new, variables=variables)
    check_scoring(pooled.with_scoring(new))
    return new


def check_scoring(questionnaire: Questionnaire) -> None:
    """Refuse a scoring that leaves any answer's worth to a guess."""
    scoring = questionnaire.scoring
    if scoring.holds_nul():
        raise InputError("The scoring holds a NUL character, which cannot be stored.")
    scale_of = scoring.first_scales()
    for key in dict.fromkeys([*scale_of, *scoring.variables]):
        if key not in questionnaire.positions:
            raise InputError(f"The scoring names {key!r}, but no question has that key.")
        question, variable, scale = questionnaire[key], scoring.variable(key), scale_of.get(key)
        if question.role not in PURPOSES:
            place = f"Take it out of the scale {scale.key!r}." if scale else "It has no scoring."
            raise InputError(f"{key!r} is a check or free text, so it cannot be scored. {place}")
        loose = [label for code, label in question.labels.items() if code not in variable.points]
        if scale and loose:
            low, high = scale.ends
            raise InputError(
                f"The option “{loose[0]}” of {key!r} is not a step of the scale {scale.key!r} "
                f"({low:g} to {high:g}). Count it as no answer, or take the item out of the scale."
            )
        if not as_read(question, variable).substantive_options:
            raise InputError(f"{key!r} needs an option that counts as an answer.")


def check_comparable(
    scales: Sequence[Scale], versions: Sequence[Questionnaire], *, newest_only: bool = False
) -> None:
    """Refuse a scale whose one column would hold different measures for different people."""
    for scale in scales:
        items = set(scale.items)
        asked = [(n, items & one.positions.keys()) for n, one in enumerate(versions, start=1)]
        for (first, earlier), (second, later) in combinations(asked, 2):
            if not earlier or not later or (newest_only and second < len(versions)):
                continue
            differ = f"Versions {first} and {second} of the scale {scale.key!r} have"
            if scale.method == "sum" and len(earlier) != len(later):
                raise InputError(
                    f"{differ} {len(earlier)} and {len(later)} items, so their sums cannot be "
                    "compared. Score it as a mean, or take the extra items out of the scale."
                )
            if not mostly_shared(earlier, later):
                raise InputError(
                    f"{differ} mostly different items, so their scores cannot be compared. "
                    "Put the new items in a scale of their own, or take the old ones out."
                )


def mostly_shared(first: set[str], second: set[str]) -> bool:
    """A short form passes; a scale whose items have mostly been replaced does not."""
    return 2 * len(first & second) >= min(len(first), len(second))
