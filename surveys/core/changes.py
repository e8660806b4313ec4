"""How one version of a questionnaire differs from another."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Any

from surveys.core.questionnaire import Frozen, Option, Question, Questionnaire, pool
from surveys.core.scoring import scale_items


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


def unscored_traits(versions: Sequence[Questionnaire]) -> list[tuple[str, int]]:
    """(trait, version number) wherever a version has none of the pooled scale's items."""
    pooled, found = pool(versions), []
    for trait in pooled.traits:
        keys = {item.key for item in scale_items(pooled, trait.key)}
        for number, version in enumerate(versions, start=1):
            if keys and keys.isdisjoint(version.positions):
                found.append((trait.name, number))
    return found


def differences(before: Frozen, after: Frozen) -> list[Difference]:
    return [
        Difference(field, _readable(before, field), _readable(after, field))
        for field in type(before).model_fields
        if field != "questions" and getattr(before, field) != getattr(after, field)
    ]


def _readable(part: Frozen, field: str) -> Any:
    value = getattr(part, field)
    if field == "options":
        return "\n".join(map(_option_line, value))
    if field == "traits":
        return ", ".join(trait.name for trait in value)
    if field == "show_if" and value:
        return f"{value.key} = {', '.join(map(str, value.codes))}"
    return value


def _option_line(option: Option) -> str:
    effects = " (no answer)" * option.declines + " (screens out)" * option.screens_out
    return f"{option.value}. {option.label}{effects}"
