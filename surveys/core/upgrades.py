"""Reading the questionnaires of release 0.1.0, which held their own traits and keys.

Its databases come through here in a migration, and its bundles when they are opened.
"""

from collections.abc import Sequence
from itertools import count
from typing import Any

from surveys.core.norms import bundled_form
from surveys.core.question import IMPORTED, PURPOSES, Question
from surveys.core.questionnaire import Questionnaire, pool
from surveys.core.rescoring import mostly_shared
from surveys.core.scoring import OptionPoints, Scale, Scoring, Variable
from surveys.core.steps import declared_points, steps_of

Definition = dict[str, Any]


def without_keys(definition: Definition) -> Definition:
    questions = [
        {name: value for name, value in question.items() if name not in ("trait", "reverse")}
        for question in definition["questions"]
    ]
    return {k: v for k, v in definition.items() if k != "traits"} | {"questions": questions}


def scoring_of(versions: Sequence[Definition], draft: Definition | None = None) -> Scoring:
    """The newest version's keys hold. Of the draft, only its new questions count."""
    by_precedence = [*([draft] if draft else []), *versions]
    names = {t["key"]: t["name"] for one in by_precedence[::-1] for t in one.get("traits", ())}
    # In the newest order, and under the newest names.
    names |= {t["key"]: t["name"] for one in by_precedence for t in one.get("traits", ())}
    keys = {q["key"]: q for one in by_precedence for q in one["questions"]}
    asked = [Questionnaire.model_validate(without_keys(one)) for one in by_precedence]
    pooled = pool(asked)
    scales: list[Scale] = []
    variables: dict[str, Variable] = {}
    for trait, name in names.items():
        items = [
            question
            for question in pooled.questions
            if keys[question.key].get("trait") == trait
            and question.role in PURPOSES
            and question.substantive_options
        ]
        points = {item.key: _points(item) for item in items}
        variables |= {key: Variable(points=worth) for key, worth in points.items()}
        for number, group in enumerate(_comparable_groups(items, points, asked), start=1):
            taken = {*names, *(scale.key for scale in scales)}
            spare = (f"{trait[:490]}_{n}" for n in count(number))
            scale = Scale(
                key=trait if number == 1 else next(key for key in spare if key not in taken),
                name=name if number == 1 else f"{name} ({number})",
                steps=steps_of(group[0], points[group[0].key]),
                items=tuple(item.key for item in group),
                reversed=tuple(item.key for item in group if keys[item.key].get("reverse")),
                purpose=PURPOSES[group[0].role],
            )
            scales.append(scale)
    keyed = pooled.with_scoring(Scoring(scales=tuple(scales), variables=variables))
    shown = [scale.replace(feedback=bool(bundled_form(keyed, scale))) for scale in scales]
    return keyed.scoring.replace(scales=shown)


def _points(item: Question) -> OptionPoints:
    """As in 0.1.0, unless its options show that those points were wrong."""
    then: OptionPoints = dict.fromkeys(item.labels) | item.points
    codes, declared = list(item.points), declared_points(item)
    numbered_by_hand = codes == sorted(codes) and max(item.labels) > len(item.labels)
    same_steps = all(declared[code] is not None for code in codes)
    keep = item.origin == IMPORTED or (numbered_by_hand and same_steps)
    return then if keep or not any(p is not None for p in declared.values()) else declared


def _comparable_groups(
    items: Sequence[Question], points: dict[str, OptionPoints], versions: Sequence[Questionnaire]
) -> list[list[Question]]:
    """Part a trait whose items are on different steps, serve different ends, or were replaced."""
    groups: list[tuple[object, set[str]]] = []
    for version in reversed(versions):
        alike: dict[object, set[str]] = {}
        for item in items:
            if item.key in version.positions:
                steps = frozenset(points[item.key].values()) - {None}
                alike.setdefault((item.role, steps), set()).add(item.key)
        for kind, keys in sorted(alike.items(), key=lambda pair: -len(pair[1])):
            same = (old for its, old in groups if its == kind and mostly_shared(old, keys))
            if (group := next(same, None)) is None:
                groups.append((kind, keys))
            else:
                group |= keys
    return [[item for item in items if item.key in keys] for _, keys in groups]
