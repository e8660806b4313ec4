"""Giving a test's questionnaire its scales, and reading the keys back."""

from surveys.core.questionnaire import Questionnaire
from surveys.core.rescoring import with_scales
from surveys.core.scoring import Scale, Scoring
from surveys.core.steps import declared_points, steps_of


def keyed(questionnaire, key, items, reverse=(), **settings):
    """With one more scale, on the steps of its first item. Participants see their score."""
    settings = {
        "name": key,
        "feedback": True,
        "steps": steps_of(questionnaire.question(items[0])),
    } | settings
    scale = Scale(key=key, items=items, reversed=reverse, **settings)
    points = {item: declared_points(questionnaire.question(item)) for item in items}
    return questionnaire.with_scoring(with_scales(questionnaire.scoring, [scale], points))


def keys_of(holder):
    """By item: the key of its first scale, and whether it is reversed there."""
    scoring = holder if isinstance(holder, Scoring) else holder.scoring
    return {item: (one.key, item in one.reversed) for item, one in scoring.first_scales().items()}


def of_inventory(inventory):
    return Questionnaire(title=inventory.name, questions=inventory.items, scoring=inventory.scoring)
