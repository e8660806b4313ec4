"""The scoring in a questionnaire file: `trait` and `reverse`, [scoring] and [variables]."""

from collections.abc import Mapping, Sequence
from typing import Any

from surveys.core.errors import InputError
from surveys.core.frozen import first_repeated
from surveys.core.norms import bundled_form
from surveys.core.question import IMPORTED, PURPOSES, Question
from surveys.core.questionnaire import Questionnaire
from surveys.core.rescoring import check_scoring
from surveys.core.scoring import OptionPoints, Purpose, Scale, Scoring, Step, Variable
from surveys.core.steps import check_steps, declared_points, match_steps, steps_of
from surveys.core.study_file.shape import Lists, ScaleEntry, VariableEntry

# By scale key, then by item key: whether it is reversed.
Keying = dict[str, dict[str, bool]]


def read_scoring(
    asked: Questionnaire, lists: Lists, names: Mapping[str, str], keying: Keying
) -> Scoring:
    """`names` and `keying` are what [traits], `trait` and `reverse` say."""
    variables = {
        key: _variable(_named(asked, key, "[variables]"), entry)
        for key, entry in lists.variables.items()
    }
    scales: list[Scale] = []
    for key in dict.fromkeys([*names, *lists.scoring]):
        entry, keys = lists.scoring.get(key, ScaleEntry()), keying.get(key, {})
        members = {_named(asked, item, f"[scoring.{key}]").key for item in (*keys, *entry.items)}
        if not (items := [question for question in asked.questions if question.key in members]):
            continue
        stated = variables.get(items[0].key, Variable()).points
        steps = _steps(entry) or steps_of(items[0], declared_points(items[0]) | stated)
        for item in items:
            variable = variables.get(item.key, Variable())
            points = _implied_points(item, steps, steps_given=bool(entry.steps)) | variable.points
            if loose := [label for code, label in item.labels.items() if code not in points]:
                raise InputError(
                    f"The option “{loose[0]}” of {item.key!r} does not fit the steps of the scale "
                    f"{key!r}, which are {', '.join(step.label for step in steps)}. The items of a "
                    f"scale share its steps. Give `steps` under [scoring.{key}], or `points` under "
                    f"[variables.{item.key}], or put the item in another scale."
                )
            variables[item.key] = variable.replace(points=points)
        # An imported scale's steps are written as they were stored, and must open again.
        if entry.steps and items[0].origin != IMPORTED:
            check_steps(steps)
        scales.append(
            Scale(
                key=key,
                name=entry.name or names.get(key, key),
                steps=steps,
                items=tuple(members),
                reversed=(*entry.reversed, *(item for item in keys if keys[item])),
                method=entry.method,
                purpose=entry.role or _implied_purpose(key, items),
            )
        )
    keyed = asked.with_scoring(Scoring(scales=tuple(scales), variables=variables))
    check_scoring(keyed)
    for at, scale in enumerate(scales):
        chosen = lists.scoring.get(scale.key, ScaleEntry()).feedback
        shown = bool(bundled_form(keyed, scale)) if chosen is None else chosen
        scales[at] = scale.replace(feedback=shown)
    return keyed.scoring.replace(scales=scales).restricted(asked.positions)


def write_scoring(questionnaire: Questionnaire) -> dict[str, Any]:
    """All but each item's first scale, which the question's `trait` and `reverse` give."""
    scoring = questionnaire.scoring
    first = scoring.first_scales()
    scales = {}
    implied: dict[str, OptionPoints] = {}
    for scale in scoring.scales:
        items, entry = questionnaire.items_of(scale), dict[str, Any]()
        if others := [item.key for item in items if first[item.key] is not scale]:
            entry["items"] = others
        if turned := [key for key in others if key in scale.reversed]:
            entry["reversed"] = turned
        steps_given = scale.steps != steps_of(items[0]) or any(
            _own_points(item, scoring) != declared_points(item) for item in items
        )
        if steps_given:
            entry["steps"] = {step.label: _plain(step.points) for step in scale.steps}
        for item in items:
            implied.setdefault(
                item.key, _implied_points(item, scale.steps, steps_given=steps_given)
            )
        if scale.method != "mean":
            entry["method"] = scale.method
        if {PURPOSES.get(item.role) for item in items} != {scale.purpose}:
            entry["role"] = scale.purpose.value
        if scale.feedback != bool(bundled_form(questionnaire, scale)):
            entry["feedback"] = scale.feedback
        scales[scale.key] = entry
    variables = {
        question.key: _variable_entry(question, scoring, implied.get(question.key, {}))
        for question in questionnaire.questions
    }
    tables = {
        "traits": {scale.key: scale.name for scale in scoring.scales},
        "scoring": {key: entry for key, entry in scales.items() if entry},
        "variables": {key: entry for key, entry in variables.items() if entry},
    }
    return {name: table for name, table in tables.items() if table}


def _implied_points(item: Question, steps: Sequence[Step], *, steps_given: bool) -> OptionPoints:
    """Where the file gives no steps, an item's own must be the same as its scale's first item's."""
    matched = match_steps(item, steps)
    if steps_given:
        return matched
    own = declared_points(item)
    same_steps = [step.points for step in steps_of(item)] == [step.points for step in steps]
    # The same words in another order could be a reversal or a mistake.
    agrees = all(own[code] == points for code, points in matched.items() if points is not None)
    return own if same_steps and agrees else {}


def _implied_purpose(key: str, items: Sequence[Question]) -> Purpose:
    purposes = {PURPOSES.get(item.role, Purpose.PREDICTOR) for item in items}
    if len(purposes) > 1:
        raise InputError(
            f"The items of the scale {key!r} have different roles. Give them one, or give the "
            f'scale `role = "predictor"` or `"outcome"` under [scoring.{key}].'
        )
    return purposes.pop()


def _steps(entry: ScaleEntry) -> tuple[Step, ...]:
    listed = entry.steps or {}
    worth = listed if isinstance(listed, dict) else {s: n for n, s in enumerate(listed, start=1)}
    return tuple(Step(label=label, points=points) for label, points in worth.items())


def _variable(question: Question, entry: VariableEntry) -> Variable:
    codes = {name: code for code, name in _option_names(question).items()}
    points: OptionPoints = {}
    for name, worth in (dict.fromkeys(entry.no_answer) | entry.points).items():
        if name not in codes:
            known = ", ".join(f"“{one}”" for one in codes)
            raise InputError(
                f"[variables.{question.key}] has “{name}”, which is not among: {known}."
            )
        points[codes[name]] = worth
    return Variable(purpose=entry.role, ordered=entry.ordered, points=points)


def _variable_entry(question: Question, scoring: Scoring, implied: OptionPoints) -> dict[str, Any]:
    variable, names = scoring.variable(question.key), _option_names(question)
    entry: dict[str, Any] = {"role": variable.purpose.value} if variable.purpose else {}
    if variable.ordered is not None:
        entry["ordered"] = variable.ordered
    if (points := _own_points(question, scoring)) != implied:
        worth = {names[code]: _plain(value) for code, value in points.items() if value is not None}
        unanswered = [names[code] for code, value in points.items() if value is None]
        entry |= {"points": worth} if worth else {}
        entry |= {"no_answer": unanswered} if unanswered else {}
    return entry


def _own_points(question: Question, scoring: Scoring) -> OptionPoints:
    """Without the options that only other versions have."""
    points = scoring.variable(question.key).points
    return {code: points[code] for code in question.labels if code in points}


def _option_names(question: Question) -> dict[int, str]:
    """Labels, unless an imported file gave two options the same one."""
    if first_repeated(question.labels.values()):
        return {option.code: option.value for option in question.options}
    return question.labels


def _named(asked: Questionnaire, key: str, place: str) -> Question:
    if key not in asked.positions:
        raise InputError(f"{place} names {key!r}, but no question has that key.")
    if asked.question(key).role not in PURPOSES:
        raise InputError(
            f"{key!r} is not an item, a question or a demographic, so it is not scored."
        )
    return asked.question(key)


def _plain(points: float) -> float:
    return int(points) if points.is_integer() else points
