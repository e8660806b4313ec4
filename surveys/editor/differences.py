"""How two questionnaires differ, as editor/changes.html shows it."""

from typing import Any

from django.forms.utils import pretty_name
from django.utils.translation import gettext_lazy

from surveys.core.changes import Difference, compare
from surveys.core.questionnaire import Questionnaire

FIELD_NAMES = {
    "title": gettext_lazy("Title"),
    "language": gettext_lazy("Language"),
    "consent": gettext_lazy("Consent"),
    "debrief": gettext_lazy("Debrief"),
    "item_instructions": gettext_lazy("Instructions"),
    "inventory": gettext_lazy("Inventory"),
    "page_size": gettext_lazy("Most questions on a page"),
    "shuffle_items": gettext_lazy("Shuffle items"),
    "shuffle_options": gettext_lazy("Shuffle options"),
    "key": gettext_lazy("Key"),
    "text": gettext_lazy("Wording"),
    "role": gettext_lazy("Use in analyses"),
    "options": gettext_lazy("Options"),
    "ordered": gettext_lazy("Runs from low to high"),
    "required": gettext_lazy("Required"),
    "repeats": gettext_lazy("Repeats"),
    "expected": gettext_lazy("Right answer"),
    "show_if": gettext_lazy("Condition"),
    "topic": gettext_lazy("Topic"),
    "origin": gettext_lazy("Origin"),
    "sensitive": gettext_lazy("Sensitive"),
    "markdown": gettext_lazy("Formatting and piping"),
    "valid_if": gettext_lazy("Nobody goes on until"),
    "invalid_message": gettext_lazy("Message after a wrong answer"),
    "box_for": gettext_lazy("Text box for"),
    "least_seconds": gettext_lazy("Least time on its page"),
    "start": gettext_lazy("Where the handle rests at first"),
    "most_seconds": gettext_lazy("Most time on its page"),
    "least": gettext_lazy("Fewest ticks"),
    "most": gettext_lazy("Most ticks"),
}


def changes_between(before: Questionnaire, after: Questionnaire) -> dict[str, Any]:
    changes = compare(before, after)
    edited = [(None, changes.settings)] * bool(changes.settings)
    return {
        "changes": changes,
        "edited": [(question, named(found)) for question, found in (*edited, *changes.edited)],
    }


def named(differences: list[Difference]) -> list[tuple[Any, Difference]]:
    return [(FIELD_NAMES.get(one.field, pretty_name(one.field)), one) for one in differences]
