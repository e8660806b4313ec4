"""The scales that an import makes or adds items to."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from surveys.core.codes import MAX_CODE
from surveys.core.errors import InputError, Note
from surveys.core.frozen import first_repeated
from surveys.core.importing.answers import Answers
from surveys.core.importing.joining import ON_SCORING_PAGE
from surveys.core.importing.keying import KeyedScale, Keying, sharing_steps
from surveys.core.importing.options import Step as OptionStep
from surveys.core.importing.plan import Plan
from surveys.core.importing.scale_steps import StepReader, UnclearSteps
from surveys.core.importing.word_steps import runs_downhill
from surveys.core.question import PURPOSES, Question
from surveys.core.rescoring import changed, with_scales
from surveys.core.scoring import OptionPoints, Scale, Scoring, Step
from surveys.core.steps import declared_points, steps_of
from surveys.core.tables import Source
from surveys.core.tables.columns import list_names
from surveys.core.tables.spelling import as_number, canonical


def read_scored_columns(
    source: Source, plan: Plan, keying: Keying, new: Mapping[str, Answers], before: Scoring
) -> tuple[dict[str, list[OptionStep]], list[Note]]:
    """The options of each `new` column that is in a scale, and what to say about them."""
    steps: dict[str, list[OptionStep]] = {}
    unclear: list[UnclearSteps] = []
    said: dict[str, list[str]] = {}
    for scales in sharing_steps(keying.scales):
        members = {column for scale in scales for column in scale.columns}
        if not (items := [answers for column, answers in new.items() if column in members]):
            continue
        joined = next(filter(None, (before.scale(scale.key) for scale in scales)), None)
        reader = StepReader(source, plan, scales, items, joined)
        try:
            steps |= reader.read()
        except UnclearSteps as error:
            unclear.append(error)
        else:
            how = f"{_span(steps[items[0].name])}, {reader.basis}"
            said.setdefault(how, []).extend(scale.key for scale in scales)
    if unclear:
        raise _as_one(source, unclear)
    return steps, [f"The items of {list_names(keys)} run from {how}." for how, keys in said.items()]


def with_imported_scales(
    before: Scoring,
    keying: Keying,
    new: Mapping[str, Question],
    points: Mapping[str, OptionPoints],
    questions: Sequence[Question],
) -> Scoring:
    """`new` are the new questions by column. `points` are those of new options, by question key."""
    variables = dict(before.variables)
    for key, added in points.items():
        variables[key] = before.variable(key).replace(points=before.variable(key).points | added)
    by_key = {question.key: question for question in questions}
    scales = {scale.key: scale for scale in before.scales}
    for keyed in keying.scales:
        if items := [new[column] for column in keyed.columns if column in new]:
            turned = [new[c].key for c, reverse in keyed.columns.items() if reverse and c in new]
            scale = scales.get(keyed.key) or _new_scale(keyed, items, points)
            _check_fit(scale, items, points)
            scales[keyed.key] = scale.replace(
                items=(*scale.items, *(item.key for item in items)),
                reversed=(*scale.reversed, *turned),
            )
    for key, scale in scales.items():
        grown = [by_key[item] for item in scale.items if item in points]
        scales[key] = scale.replace(steps=_steps(key, scale.steps, grown, points))
    return changed(before, scales=tuple(scales.values()), variables=variables)


def with_scales_of_known(
    before: Scoring, keying: Keying, known: Mapping[str, Question]
) -> tuple[Scoring, list[str]]:
    """Score questions that the study has, on the points that they have or declare."""
    scales, notes = [], list(keying.notes)
    points: dict[str, OptionPoints] = {}
    for keyed in keying.scales:
        items = [known[column] for column in keyed.columns]
        first = items[0]
        points |= {i.key: declared_points(i) | before.variable(i.key).points for i in items}
        steps = steps_of(first, points[first.key])
        for item in items:
            if not item.ordered or item.role not in PURPOSES:
                raise InputError(
                    f"{item.key} is not a rating with ordered options, so it cannot be an item of "
                    f"{keyed.key}. Leave it out of the keys, or change it {ON_SCORING_PAGE}."
                )
            if item.role is not first.role or steps_of(item, points[item.key]) != steps:
                raise InputError(
                    f"{first.key} and {item.key} differ in their options or their purpose. "
                    f"Leave {keyed.key} out of the keys, and make that scale {ON_SCORING_PAGE}."
                )
        scales.append(
            Scale(
                key=keyed.key,
                name=keyed.name,
                steps=steps,
                items=tuple(item.key for item in items),
                reversed=tuple(known[c].key for c, reverse in keyed.columns.items() if reverse),
                purpose=PURPOSES[first.role],
            )
        )
        low, high = (f"{step.points:g} ({step.label})" for step in (steps[0], steps[-1]))
        notes.append(f"The items of {keyed.key} run from {low} to {high}, as in the questionnaire.")
    return with_scales(before, scales, points), notes


def check_known_columns(keying: Keying, known: Mapping[str, Question], before: Scoring) -> None:
    """Refuse a new scale that would silently lack the items that the study already has."""
    for scale in keying.scales:
        old = [column for column in scale.columns if column in known]
        if old and len(old) < len(scale.columns) and not before.scale(scale.key):
            raise InputError(
                f"The study already has {list_names(old)}, and an import does not rescore the "
                f"people who are there. Leave {scale.key} out of the keys, and make that scale "
                f"{ON_SCORING_PAGE}."
            )


def _new_scale(
    keyed: KeyedScale, items: Sequence[Question], points: Mapping[str, OptionPoints]
) -> Scale:
    if len({item.role for item in items}) > 1:
        other = next(item for item in items if item.role is not items[0].role)
        raise InputError(
            f"The scale {keyed.key} has the {items[0].role} {items[0].key} and the {other.role} "
            f"{other.key}. Give all its columns the same role."
        )
    steps = _steps(keyed.key, (), items, points)
    return Scale(
        key=keyed.key, name=keyed.name, steps=steps, items=(), purpose=PURPOSES[items[0].role]
    )


def _check_fit(scale: Scale, items: Sequence[Question], points: Mapping[str, OptionPoints]) -> None:
    for item in items:
        worth = [value for value in points[item.key].values() if value is not None]
        if (min(worth), max(worth)) != scale.ends or PURPOSES[item.role] is not scale.purpose:
            raise InputError(
                f"The study's {scale.purpose} scale {scale.key} runs from {scale.ends[0]:g} to "
                f"{scale.ends[1]:g}, so the {item.role} {item.key}, from {min(worth):g} to "
                f"{max(worth):g}, cannot join it. Put it in a scale of its own."
            )


def _steps(
    key: str, stored: Sequence[Step], items: Sequence[Question], points: Mapping[str, OptionPoints]
) -> tuple[Step, ...]:
    """The stored steps, and one for each further number of points that an option is worth."""
    labels = {worth: label for item in reversed(items) for worth, label in _worths(item, points)}
    if any(abs(worth) > 1e9 for worth in labels):
        raise InputError(f"The scale {key} has values beyond a billion, which cannot be scored.")
    new = {w: label for w, label in labels.items() if all(w != step.points for step in stored)}
    if len(stored) + len(new) > MAX_CODE:
        raise InputError(f"The scale {key} has more than {MAX_CODE} steps. Round its answers.")
    if first_repeated([*new.values(), *(step.label for step in stored)]):
        new = {worth: f"{worth:.15g} points" for worth in new}
    return (*stored, *(Step(label=label, points=worth) for worth, label in new.items()))


def _worths(item: Question, points: Mapping[str, OptionPoints]) -> Iterator[tuple[float, str]]:
    for code, worth in points[item.key].items():
        if worth is not None:
            yield worth, item.labels[code]


def _span(steps: Sequence[OptionStep]) -> str:
    worth = sorted((step.points, step.label) for step in steps if step.points is not None)
    low, high = (
        f"{points:g}" if as_number(canonical(label)) == points else f"{points:g} ({label})"
        for points, label in (worth[0], worth[-1])
    )
    downhill = runs_downhill([label for _, label in worth])
    return f"{low} to {high}" + " (so a high score means less)" * downhill


def _as_one(source: Source, unclear: Sequence[UnclearSteps]) -> InputError:
    """One refusal with every option to pass, so that the user need not find them one by one."""
    alike: dict[tuple[str, str], list[UnclearSteps]] = {}
    for error in unclear:
        alike.setdefault((error.option, error.value), []).append(error)
    merged = [
        UnclearSteps(
            source,
            [scale for error in errors for scale in error.scales],
            [column for error in errors for column in error.columns],
            *setting,
        )
        for setting, errors in alike.items()
    ]
    first, *others = merged
    more = (
        replace(advice, opening=f"The same goes for {list_names(error.scales)}. {advice.opening}")
        for error in others
        for advice in error.message.advice
    )
    return InputError(first.message.text, *first.message.advice, *more)
