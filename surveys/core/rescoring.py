"""Changes to a scoring, and the checks that keep every score right."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from typing import Any

from pydantic import ValidationError

from surveys.core.errors import InputError
from surveys.core.frozen import explain
from surveys.core.question import PURPOSES, ROLE_FOR, ROLES_OF, Question, Role
from surveys.core.questionnaire import Questionnaire, as_read
from surveys.core.scoring import AS_ASKED, OptionPoints, Purpose, Scale, Scoring, Variable
from surveys.core.steps import match_steps, refit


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
    return with_points(scoring, list(merged.values()), points)


def with_points(
    scoring: Scoring, scales: Sequence[Scale], points: Mapping[str, OptionPoints]
) -> Scoring:
    """With exactly these scales."""
    variables = {key: scoring.variable(key).replace(points=points[key]) for key in points}
    return changed(scoring, scales=scales, variables=scoring.variables | variables)


def keeping_dropped(
    file: Questionnaire, old: Scoring, published: Mapping[str, Question]
) -> Scoring:
    """A file cannot speak of dropped questions and options, so these keep their old scoring."""
    new, old, present = file.scoring, old.restricted(published), file.positions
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
    steps_then = {item: scale.steps for item, scale in old.first_scales().items()}
    steps_now = {item: scale.steps for scale in scales.values() for item in scale.items}
    variables = dict(new.variables)
    for key, variable in old.variables.items():
        points = variable.points
        if key in steps_now:
            points = refit(published[key], points, steps_then.get(key, ()), steps_now[key])
        if key in present:
            variable, offered = new.variable(key), file.question(key).labels
            # Outside a scale, old points hold only while those of the other options do.
            holds = key in steps_now or variable.points.items() <= points.items()
            dropped_points = {
                code: worth
                for code, worth in points.items()
                if code not in offered and (worth is None or (holds and variable.points))
            }
            points = dropped_points | variable.points
        elif key in steps_now and not points.keys() >= published[key].labels.keys():
            raise InputError(
                f"{key!r} has been dropped, but is still scored for those who answered it, and "
                "its options do not fit its scale's new steps. Items on other steps need a scale "
                "with another key."
            )
        variables[key] = variable.replace(points=points)
    return changed(new, scales=tuple(scales.values()), variables=variables)


def following(
    scoring: Scoring, old: Question, revised: Question, codes: Mapping[int, int]
) -> Scoring:
    """The scoring after the editor turns `old` into `revised`, which may have another key.

    `codes` gives the new code of each option that stays. An option keeps its points wherever it
    moves. A setting that the edit changes takes the place of the scoring's own.
    """
    before = scoring.variable(old.key)
    now = {option.code: option for option in revised.options}
    # Published options that were dropped, now or earlier, still have answers.
    removed = old.labels.keys() - codes.keys() - now.keys() if revised.key == old.key else set()
    earlier = before.points.keys() - old.labels.keys() if revised.key == old.key else set()
    points = {code: worth for code, worth in before.points.items() if code in removed | earlier}
    relabelled: set[int] = set()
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


def settled(new: Scoring, pooled: Questionnaire) -> Scoring:
    """`new`, checked against every question that the study has or had, and ready to store."""
    new = new.restricted(pooled.positions)
    variables = {
        key: one.replace(
            points={c: p for c, p in one.points.items() if c in pooled.question(key).labels}
        )
        for key, one in new.variables.items()
    }
    new = changed(new, variables={key: one for key, one in variables.items() if one != AS_ASKED})
    check_scoring(pooled.with_scoring(new))
    return new


def without_abandoned_steps(new: Scoring, old: Scoring) -> Scoring:
    """Drop a step once its last option is removed or becomes no answer.

    Left in, it would stretch the scale, and so shift every reversed item. A step that was
    declared without any option, such as a top step that nobody in a file chose, stays.
    """
    scales = []
    for scale in new.scales:
        before = old.scale(scale.key)
        if before and before.steps == scale.steps:
            staying = set(before.items).intersection(scale.items)
            if abandoned := _points_in_use(old, staying) - _points_in_use(new, scale.items):
                scale = scale.replace(steps=[s for s in scale.steps if s.points not in abandoned])
        scales.append(scale)
    return changed(new, scales=scales)


def _points_in_use(scoring: Scoring, items: Iterable[str]) -> set[float | None]:
    return {worth for key in items for worth in scoring.variable(key).points.values()}


def check_scoring(questionnaire: Questionnaire) -> None:
    """Refuse a scoring that leaves any answer's worth to a guess."""
    scoring = questionnaire.scoring
    if scoring.holds_nul():
        raise InputError("The scoring holds a NUL character, which cannot be stored.")
    scale_of = scoring.first_scales()
    for key in dict.fromkeys([*scale_of, *scoring.variables]):
        if key not in questionnaire.positions:
            raise InputError(f"The scoring names {key!r}, but no question has that key.")
        question, variable, scale = (
            questionnaire.question(key),
            scoring.variable(key),
            scale_of.get(key),
        )
        if question.role not in PURPOSES:
            place = f"Take it out of the scale {scale.key!r}." if scale else "It has no scoring."
            what = "is only recorded" if question.role is Role.RECORD else "is a check or free text"
            raise InputError(f"{key!r} {what}, so it cannot be scored. {place}")
        _check_kind(question, variable, scale)
        loose = [label for code, label in question.labels.items() if code not in variable.points]
        if scale and loose:
            low, high = scale.ends
            raise InputError(
                f"The option “{loose[0]}” of {key!r} is not a step of the scale {scale.key!r} "
                f"({low:g} to {high:g}). Count it as no answer, or take the item out of the scale."
            )
        if not (question.is_number or as_read(question, variable).substantive_options):
            raise InputError(f"{key!r} needs an option that counts as an answer.")


def _check_kind(question: Question, variable: Variable, scale: Scale | None) -> None:
    roles = ROLES_OF[question.kind]
    what = "a number" if question.is_number else "set by the survey"
    if Role.ITEM not in roles and (scale or variable.purpose is Purpose.PREDICTOR):
        raise InputError(
            f"{question.key!r} is {what}, so it cannot be a scale's item or a predictor."
        )
    if variable.purpose and ROLE_FOR[variable.purpose] not in roles:
        raise InputError(f"{question.key!r} is {what}, so it cannot be an outcome.")
    if question.is_number and any(worth is not None for worth in variable.points.values()):
        raise InputError(f"{question.key!r} is a number, so its options count as no answer.")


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
