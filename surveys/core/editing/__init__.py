"""Edits to a questionnaire. Each returns a valid new one, or raises InputError.

This module has what they share. The edits themselves are in the modules beside it.
"""

import hashlib
from collections.abc import Iterable
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from surveys.core.errors import InputError
from surveys.core.frozen import Frozen, explain
from surveys.core.history import History
from surveys.core.instruments import INVENTORIES, load_inventory
from surveys.core.question import Question, Role
from surveys.core.questionnaire import Questionnaire

Part = TypeVar("Part", bound=Frozen)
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


def fingerprint(part: BaseModel, fields: Iterable[str] | None = None) -> str:
    """A hash of what an editor saw, so that saving can tell if someone else has changed it."""
    content = part.model_dump_json(include=set(fields) if fields else None)
    return hashlib.sha256(content.encode()).hexdigest()[:24]


def built(model: type[Part], **fields: Any) -> Part:
    try:
        return model(**fields)
    except ValidationError as error:
        raise InputError(explain(error)) from None


def changed(part: Part, **changes: Any) -> Part:
    if changes.get("questions") == []:
        raise InputError("A questionnaire needs at least one question.")
    try:
        return part.replace(**changes)
    except ValidationError as error:
        raise InputError(explain(error)) from None


def taken_keys(questionnaire: Questionnaire, history: History) -> set[str]:
    """Questions and groups share their keys, with those of all published versions."""
    return {
        *questionnaire.positions,
        *questionnaire.groups_by_key,
        *history.questions,
        *history.groups,
    }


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
