"""How one version of a questionnaire, or of a scoring, differs from another."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Any

from surveys.core.codes import written
from surveys.core.conditions import Condition
from surveys.core.describing import describe, describe_arms, option_notes
from surveys.core.frozen import Frozen
from surveys.core.question import Option, Question
from surveys.core.questionnaire import Questionnaire
from surveys.core.scoring import Scale, Scoring
from surveys.core.sections import Group, Section

KEYS_LISTED = 12
COMPARED_APART = ("questions", "groups", "sections", "scoring")
Keyed = Question | Group | Section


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
    edited: list[tuple[Keyed, list[Difference]]]
    moved: list[Question]


def compare(before: Questionnaire, after: Questionnaire) -> Changes:
    old_order = [key for key in before.positions if key in after.positions]
    new_order = [key for key in after.positions if key in before.positions]
    blocks = SequenceMatcher(None, old_order, new_order, autojunk=False).get_matching_blocks()
    in_place = {key for _, start, size in blocks for key in new_order[start : start + size]}
    old, new = _parts(before), _parts(after)
    settings = differences(before, after, (before, after))
    sections = ["\n".join(section.key for section in one.sections) for one in (before, after)]
    if sections[0] != sections[1]:
        settings.append(Difference("sections", *sections))
    # A new section is compared with an empty one, so that its settings are listed.
    old = {(Section, one.key): Section(key=one.key) for one in after.sections} | old
    edited = [
        (part, differences(old[name], part, (before, after)))
        for name, part in new.items()
        if old.get(name, part) != part
    ]
    # Being given its first section is no change to a question.
    unsaid = () if before.sections else ("section",)
    edited = [(part, [one for one in found if one.field not in unsaid]) for part, found in edited]
    return Changes(
        settings=settings,
        added=[question for question in after.questions if question.key not in before.positions],
        dropped=[question for question in before.questions if question.key not in after.positions],
        edited=[(part, found) for part, found in edited if found],
        moved=[after.question(key) for key in new_order if key not in in_place],
    )


def _parts(questionnaire: Questionnaire) -> dict[tuple[type, str], Keyed]:
    return {(type(part), part.key): part for part in questionnaire.parts}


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
        parts += [f"changed the {what} of {listed(edited)}"] * bool(edited)
    return "; ".join(parts) or "reordered the scales"


def _scale_changes(old: Scale, new: Scale) -> Iterator[str]:
    for verb, keys in (
        ("added", set(new.items) - set(old.items)),
        ("took out", set(old.items) - set(new.items)),
        ("reversed", set(new.reversed) - set(old.reversed)),
        ("stopped reversing", (set(old.reversed) - set(new.reversed)) & set(new.items)),
    ):
        if keys:
            yield f"{verb} {listed(sorted(keys))}"
    for field, now in (
        ("name", f"named it “{new.name}”"),
        ("steps", "set its steps, from {:g} to {:g}".format(*new.ends)),
        ("method", f"made it a {new.method}"),
        ("purpose", f"set its purpose to {new.purpose}"),
        ("feedback", f"turned feedback {'on' if new.feedback else 'off'}"),
    ):
        if getattr(old, field) != getattr(new, field):
            yield now


def listed(keys: Sequence[str]) -> str:
    more = f" and {len(keys) - KEYS_LISTED} more" * (len(keys) > KEYS_LISTED)
    return ", ".join(keys[:KEYS_LISTED]) + more


def differences(
    before: Frozen, after: Frozen, within: tuple[Questionnaire, Questionnaire]
) -> list[Difference]:
    """`within` is the questionnaires that hold the two, which name their conditions' options."""
    return [
        Difference(field, _readable(before, field, within[0]), _readable(after, field, within[1]))
        for field in type(before).model_fields
        if field not in COMPARED_APART and getattr(before, field) != getattr(after, field)
    ]


def _readable(part: Frozen, field: str, questionnaire: Questionnaire) -> Any:
    value = getattr(part, field)
    if field == "phrases":
        return "\n".join(f"{phrase} → {wording}" for phrase, wording in value.items())
    if field == "options":
        return "\n".join(_option_line(option, questionnaire) for option in value)
    if field == "randomisers":
        return "\n".join(f"{one.key}: {describe_arms(one)}" for one in value)
    if isinstance(value, Condition):
        return describe(value, questionnaire)
    if isinstance(value, tuple):
        return "\n".join(value)
    return written(value) if type(value) in (int, float) else value


def _option_line(option: Option, questionnaire: Questionnaire) -> str:
    notes = "".join(f" ({note})" for note in option_notes(option, questionnaire))
    return f"{option.value}. {option.label}{notes}"
