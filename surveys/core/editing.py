"""Edits to a questionnaire. Each returns a valid new one, or raises InputError."""

import hashlib
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from pydantic import BaseModel, ValidationError

from surveys.core.conditions import Condition
from surveys.core.errors import InputError
from surveys.core.frozen import explain
from surveys.core.history import History
from surveys.core.instruments import INVENTORIES, load_inventory
from surveys.core.keys import key_problem, new_key
from surveys.core.questionnaire import Question, Questionnaire, Role
from surveys.core.rescoring import following

WORDING = (
    "title",
    "language",
    "consent",
    "item_instructions",
    "debrief",
    "page_size",
    "shuffle_items",
    "shuffle_options",
)
COPIED_TO_REPEATS = ("text", "ordered", "required", "sensitive", "show_if")


def fingerprint(part: BaseModel, fields: Iterable[str] | None = None) -> str:
    """A hash of what an editor saw, so that saving can tell if someone else has changed it."""
    content = part.model_dump_json(include=set(fields) if fields else None)
    return hashlib.sha256(content.encode()).hexdigest()[:24]


def changed(questionnaire: Questionnaire, **changes: Any) -> Questionnaire:
    if changes.get("questions") == []:
        raise InputError("A questionnaire needs at least one question.")
    try:
        return questionnaire.replace(**changes)
    except ValidationError as error:
        raise InputError(explain(error)) from None


def find(questionnaire: Questionnaire, key: str) -> Question:
    if key not in questionnaire.positions:
        raise InputError(f"The question {key!r} is no longer in the questionnaire.")
    return questionnaire[key]


def taken_keys(questionnaire: Questionnaire, history: History) -> list[str]:
    return [*questionnaire.positions, *history.questions]


def add(
    questionnaire: Questionnaire, additions: Sequence[Question], history: History
) -> Questionnaire:
    """Put questions last. One that the study published and then dropped may come back as it was."""
    questions = list(questionnaire.questions)
    for question in additions:
        taken = [*(other.key for other in questions), *history.questions]
        known = history.questions.get(question.key)
        returns = known and (known.text, known.options) == (question.text, question.options)
        if key_problem(question.key, taken) and not (returns and taken.count(question.key) == 1):
            question = question.replace(key=new_key(question.key, taken))
        questions.append(question)
    return changed(questionnaire, questions=questions)


def repeat_of(question: Question) -> Question:
    return Question(
        key=f"{question.key}_again",
        role=Role.REPEAT,
        repeats=question.key,
        options=question.options,
        **{name: getattr(question, name) for name in COPIED_TO_REPEATS},
    )


def drop(questionnaire: Questionnaire, keys: Collection[str]) -> Questionnaire:
    """Drop questions and their repeats. One that decides whether another is shown has to stay."""
    kept = [q for q in questionnaire.questions if q.key not in keys and q.repeats not in keys]
    for question in kept:
        if question.show_if and question.show_if.key in keys:
            raise InputError(
                f"{question.key!r} is shown on an answer to {question.show_if.key!r}. "
                "Drop both, or remove that condition first."
            )
    return changed(questionnaire, questions=kept)


def move(questionnaire: Questionnaire, keys: Collection[str], position: int) -> Questionnaire:
    """Move questions, in their present order, so that the first is at `position` (from 0)."""
    moving = [question for question in questionnaire.questions if question.key in keys]
    others = [question for question in questionnaire.questions if question.key not in keys]
    position = max(position, 0)
    return changed(questionnaire, questions=others[:position] + moving + others[position:])


def revise(
    questionnaire: Questionnaire, key: str, revised: Question, history: History
) -> Questionnaire:
    """Put `revised` in the place of `key`. Its repeats, scoring and conditions follow it.

    Options that `revised` keeps from the old question must come with their old codes.
    """
    old = find(questionnaire, key)
    codes = {code: code for code in revised.labels}
    starts_afresh = key in history.questions or list(codes) != list(old.labels)
    has_values = any(option.source_value for option in revised.options)
    if starts_afresh and revised.key not in history.questions and not has_values:
        # No answer depends on these codes yet, and exports are easier to read without gaps.
        # No-answer options count last, so that the steps count from 1.
        ranked = sorted(revised.options, key=lambda option: option.declines)
        codes = {option.code: place for place, option in enumerate(ranked, start=1)}
        options = [option.replace(code=codes[option.code]) for option in revised.options]
        revised = revised.replace(options=options, expected=codes.get(revised.expected or 0))
    taken, questions = [*taken_keys(questionnaire, history), revised.key], []
    for question in questionnaire.questions:
        if question.key == key:
            question = revised
        if question.repeats == key:
            if revised.role is Role.TEXT:
                raise InputError(f"Free text cannot be repeated. Drop {question.key!r} first.")
            question = question.replace(
                key=question.key if revised.key == key else new_key(f"{revised.key} again", taken),
                repeats=revised.key,
                options=revised.options,
                **{
                    name: getattr(revised, name)
                    for name in COPIED_TO_REPEATS
                    if getattr(question, name) == getattr(old, name)
                },
            )
            taken.append(question.key)
        if question.show_if and question.show_if.key == key:
            if not codes.keys() >= set(question.show_if.codes):
                raise InputError(
                    f"{question.key!r} is shown on an option that you removed. "
                    "Change its condition first."
                )
            shown_on = tuple(codes[code] for code in question.show_if.codes)
            question = question.replace(show_if=Condition(key=revised.key, codes=shown_on))
        questions.append(question)
    scoring = following(questionnaire.scoring, old, revised, codes)
    return changed(questionnaire, questions=questions, scoring=scoring)


def settle_inventory(
    questionnaire: Questionnaire, before: Questionnaire | None = None
) -> Questionnaire:
    """Name a bundled inventory only while the questionnaire has all its items, word for word."""
    forms = [(name, load_inventory(name).items) for name in INVENTORIES]
    if before and before.inventory:
        # An import may have given the form's items other labels.
        wording = {item.text for name, items in forms if name == before.inventory for item in items}
        if own := tuple(item for item in before.with_role(Role.ITEM) if item.text in wording):
            forms.insert(0, (before.inventory, own))
    present = _as_asked(questionnaire.with_role(Role.ITEM))
    whole = (name for name, items in forms if _as_asked(items) <= present)
    return questionnaire.replace(inventory=next(whole, None))


def _as_asked(items: Iterable[Question]) -> set[tuple[str, ...]]:
    return {(item.text, *(option.label for option in item.substantive_options)) for item in items}
