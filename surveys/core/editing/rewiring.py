"""Keeping conditions, pipes, boxes and repeats attached to the questions that they name."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

from surveys.core.conditions import Condition, Operator
from surveys.core.errors import InputError
from surveys.core.frozen import Frozen, unchecked
from surveys.core.piping import PIPE, piped_keys
from surveys.core.question import Option, Question
from surveys.core.questionnaire import Questionnaire
from surveys.core.sections import Group, Section

Part = TypeVar("Part", bound=Frozen)

# The fields that participants read, each with whether it is shown as a phrase.
TEXTS: dict[type[Frozen], dict[str, bool]] = {
    Questionnaire: {"consent": False, "item_instructions": False, "debrief": False},
    Section: {"title": True, "instructions": False, "closing": False},
    Group: {"text": True},
    Question: {"text": True, "invalid_message": True, "marks": True},
    Option: {"label": True},
}
CONDITIONS: dict[type[Frozen], tuple[str, ...]] = {
    Section: ("show_if",),
    Group: ("show_if",),
    Question: ("show_if", "valid_if", "box_for"),
    Option: ("when",),
}


def rewritten(
    part: Part,
    text: Callable[[str, bool], str],
    condition: Callable[[Condition], Condition] = lambda condition: condition,
) -> Part:
    """With each of its own texts and conditions, and its options', passed through a function."""
    fields: dict[str, Any] = {}
    for name, is_phrase in TEXTS[type(part)].items():
        value = getattr(part, name)
        is_one = isinstance(value, str)
        fields[name] = text(value, is_phrase) if is_one else tuple(text(v, True) for v in value)
    for name in CONDITIONS.get(type(part), ()):
        if value := getattr(part, name):
            fields[name] = condition(value)
    if isinstance(part, Question):
        fields["options"] = tuple(rewritten(option, text, condition) for option in part.options)
    is_same = all(getattr(part, name) == value for name, value in fields.items())
    return part if is_same else part.replace(**fields)


def conditions_of(part: Frozen) -> Iterator[Condition]:
    yield from filter(None, (getattr(part, name) for name in CONDITIONS.get(type(part), ())))
    if isinstance(part, Question):
        yield from (option.when for option in part.options if option.when)


def keys_named_by(part: Frozen, *, markdown: bool) -> set[str]:
    keys = {key for condition in conditions_of(part) for key in condition.question_keys()}
    if markdown:
        texts = [getattr(part, name) for name in TEXTS[type(part)] if name != "marks"]
        keys |= piped_keys(*texts, *(part.wording if isinstance(part, Question) else ()))
    return keys


def name_of(part: Frozen) -> str:
    if isinstance(part, Section):
        return f"The section {part.key!r}"
    return (
        repr(part.key)
        if isinstance(part, Question | Group)
        else "The consent, debrief or instructions"
    )


def require_unused(remaining: Questionnaire, gone: Collection[str]) -> None:
    """`remaining` need not be valid."""
    for part in (*remaining.parts, remaining):
        if used := keys_named_by(part, markdown=remaining.markdown).intersection(gone):
            raise InputError(
                f"{name_of(part)} depends on the answer to {min(used)!r}. Drop both, or first "
                "take that out of its condition or wording."
            )


@dataclass
class Rewiring:
    """What an edit renames and renumbers."""

    markdown: bool
    keys: dict[str, str] = field(default_factory=dict)
    # By a question's key: the new code of each option that stays.
    codes: dict[str, Mapping[int, int]] = field(default_factory=dict)
    # By a question's key: each old label's new one, in any letter case. None if it is removed.
    labels: dict[str, Mapping[str, str | None]] = field(default_factory=dict)

    def applied(self, part: Part) -> Part:
        def follow(condition: Condition) -> Condition:
            if condition.question_keys().isdisjoint([*self.keys, *self.codes]):
                return condition
            return condition.with_leaves(lambda leaf: self._leaf(leaf, part))

        part = rewritten(part, lambda text, _: self._piped(text) if self.markdown else text, follow)
        if isinstance(part, Question) and part.repeats in self.keys:
            return unchecked(part, repeats=self.keys[part.repeats])
        return part

    def _piped(self, text: str) -> str:
        if "{{" not in text:
            return text
        return PIPE.sub(lambda pipe: pipe[0].replace(pipe[1], self._key(pipe[1])), text)

    def _key(self, key: str) -> str:
        return self.keys.get(key, key)

    def _leaf(self, leaf: Condition, owner: Frozen) -> Condition:
        codes, value = self.codes.get(leaf.key), self._piped(leaf.value)
        labels = self.labels.get(leaf.key, {}) if leaf.operator is Operator.EQUALS else {}
        label = labels.get(value.strip().casefold(), value)
        if label is None or (codes is not None and not codes.keys() >= set(leaf.codes)):
            raise InputError(
                f"{name_of(owner)} depends on an option that you removed. "
                "Change its condition first."
            )
        renumbered = leaf.codes if codes is None else tuple(codes[code] for code in leaf.codes)
        return leaf.replace(key=self._key(leaf.key), codes=renumbered, value=label)
