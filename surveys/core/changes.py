"""How one version of a questionnaire, or of a scoring, differs from another."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Any

from surveys.core.frozen import Frozen
from surveys.core.questionnaire import Option, Question, Questionnaire
from surveys.core.scoring import Scale, Scoring

KEYS_LISTED = 12


@dataclass(frozen=True)
class Difference:
    field: str
    before: Any
    after: Any


@dataclass(frozen=True)
class Changes:
    settings: list[Difference]
    added: list[Question]
    dropped: list[Question]
    edited: list[tuple[Question, list[Difference]]]
    moved: list[Question]


def compare(before: Questionnaire, after: Questionnaire) -> Changes:
    old_order = [key for key in before.positions if key in after.positions]
    new_order = [key for key in after.positions if key in before.positions]
    blocks = SequenceMatcher(None, old_order, new_order, autojunk=False).get_matching_blocks()
    in_place = {key for _, start, size in blocks for key in new_order[start : start + size]}
    return Changes(
        settings=differences(before, after),
        added=[question for question in after.questions if question.key not in before.positions],
        dropped=[question for question in before.questions if question.key not in after.positions],
        edited=[
            (after[key], found)
            for key in new_order
            if (found := differences(before[key], after[key]))
        ],
        moved=[after[key] for key in new_order if key not in in_place],
    )


def unscored_versions(scoring: Scoring, versions: Sequence[Questionnaire]) -> list[tuple[str, int]]:
    """(scale name, version number) wherever a version has none of a scale's items."""
    return [
        (scale.name, number)
        for scale in scoring.scales
        for number, version in enumerate(versions, start=1)
        if version.positions.keys().isdisjoint(scale.items)
    ]


def describe_rescoring(before: Scoring, after: Scoring) -> str:
    """For the audit log and the scoring's history."""
    parts = [f"removed the scale {one.key}" for one in before.scales if not after.scale(one.key)]
    for scale in after.scales:
        if (old := before.scale(scale.key)) is None:
            parts.append(f"added the scale {scale.key}")
        elif old != scale:
            parts.append(f"{scale.key}: {', '.join(_scale_changes(old, scale))}")
    joined = after.first_scales().keys() - before.first_scales().keys()
    keys = [key for key in before.variables | after.variables if key not in joined]
    for field, what in (("purpose", "purpose"), ("ordered", "order"), ("points", "points")):
        edited = [
            k
            for k in keys
            if getattr(before.variable(k), field) != getattr(after.variable(k), field)
        ]
        parts += [f"changed the {what} of {_listed(edited)}"] * bool(edited)
    return "; ".join(parts) or "reordered the scales"


def _scale_changes(old: Scale, new: Scale) -> Iterator[str]:
    for verb, keys in (
        ("added", set(new.items) - set(old.items)),
        ("took out", set(old.items) - set(new.items)),
        ("reversed", set(new.reversed) - set(old.reversed)),
        ("stopped reversing", (set(old.reversed) - set(new.reversed)) & set(new.items)),
    ):
        if keys:
            yield f"{verb} {_listed(sorted(keys))}"
    for field, now in (
        ("name", f"named it “{new.name}”"),
        ("steps", "set its steps, from {:g} to {:g}".format(*new.ends)),
        ("method", f"made it a {new.method}"),
        ("purpose", f"set its purpose to {new.purpose}"),
        ("feedback", f"turned feedback {'on' if new.feedback else 'off'}"),
    ):
        if getattr(old, field) != getattr(new, field):
            yield now


def _listed(keys: Sequence[str]) -> str:
    more = f" and {len(keys) - KEYS_LISTED} more" * (len(keys) > KEYS_LISTED)
    return ", ".join(keys[:KEYS_LISTED]) + more


def differences(before: Frozen, after: Frozen) -> list[Difference]:
    return [
        Difference(field, _readable(before, field), _readable(after, field))
        for field in type(before).model_fields
        if field not in ("questions", "scoring") and getattr(before, field) != getattr(after, field)
    ]


def _readable(part: Frozen, field: str) -> Any:
    value = getattr(part, field)
    if field == "phrases":
        return "\n".join(f"{phrase} → {wording}" for phrase, wording in value.items())
    if field == "options":
        return "\n".join(map(_option_line, value))
    if field == "show_if" and value:
        return f"{value.key} = {', '.join(map(str, value.codes))}"
    return value


def _option_line(option: Option) -> str:
    effects = " (no answer)" * option.declines + " (screens out)" * option.screens_out
    return f"{option.value}. {option.label}{effects}"
