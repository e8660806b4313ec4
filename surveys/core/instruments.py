"""The bundled inventories and study templates, assembled from surveys/instruments/."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from surveys.core.errors import InputError
from surveys.core.questionnaire import Option, Question, Questionnaire, Role
from surveys.core.scoring import Scale, Scoring, Step, Variable

FOLDER = Path(__file__).resolve().parent.parent / "instruments"
INVENTORIES = ("ipip-neo-50", "ipip-markers-50")
TEMPLATES = {"persense": "ipip-neo-50", "persense-markers": "ipip-markers-50"}
DECLINE_LABEL = "Prefer not to say"


@dataclass(frozen=True)
class Inventory:
    name: str
    scoring: Scoring
    items: tuple[Question, ...]
    repeated_keys: tuple[str, ...]


def read_instrument(name: str) -> dict[str, Any]:
    return tomllib.loads((FOLDER / f"{name}.toml").read_text(encoding="utf-8"))


def numbered_options(labels: list[str], *, may_decline: bool = False) -> tuple[Option, ...]:
    options = [Option(code=code, label=label) for code, label in enumerate(labels, start=1)]
    if may_decline:
        options.append(Option(code=len(options) + 1, label=DECLINE_LABEL, declines=True))
    return tuple(options)


@cache
def load_inventory(name: str) -> Inventory:
    if name not in INVENTORIES:
        raise InputError(f"There is no inventory {name!r}. Choose {' or '.join(INVENTORIES)}.")
    form, shared = read_instrument(name), read_instrument("study")
    options = numbered_options(shared["accuracy_labels"])
    scales = [
        Scale(
            **trait,
            steps=tuple(Step(label=option.label, points=option.code) for option in options),
            items=tuple(item["key"] for item in keyed),
            reversed=tuple(item["key"] for item in keyed if item.get("reverse")),
            feedback=True,
        )
        for trait in shared["traits"]
        for keyed in [[item for item in form["items"] if item["trait"] == trait["key"]]]
    ]
    points = Variable(points={option.code: option.code for option in options})
    rated: dict[str, Any] = {"role": Role.ITEM, "options": options, "ordered": True}
    return Inventory(
        name=name,
        scoring=Scoring(
            scales=tuple(scales), variables={item["key"]: points for item in form["items"]}
        ),
        items=tuple(
            Question(key=item["key"], text=item["text"], origin="IPIP", **rated)
            for item in form["items"]
        ),
        repeated_keys=tuple(form["repeated"]),
    )


def listed_questions(entries: list[dict[str, Any]]) -> list[Question]:
    """Build questions whose options are given as a list of labels."""
    return [
        Question.model_validate(
            entry
            | {"options": numbered_options(entry["options"], may_decline="sensitive" in entry)}
        )
        for entry in entries
    ]


@cache
def load_template(name: str) -> Questionnaire:
    if name not in TEMPLATES:
        raise InputError(f"There is no template {name!r}. Choose {' or '.join(TEMPLATES)}.")
    inventory, study = load_inventory(TEMPLATES[name]), read_instrument("study")
    questions = [*inventory.items, *listed_questions(read_instrument("commonsense")["questions"])]
    for check in study["attention"]:
        place, labels = check.pop("place"), check.pop("options", study["accuracy_labels"])
        questions.insert(
            place, Question(role=Role.ATTENTION, options=numbered_options(labels), **check)
        )
    # The repeats come last, as far from their originals as the survey allows.
    questions += [
        item.replace(key=f"{item.key}_again", role=Role.REPEAT, repeats=item.key)
        for item in inventory.items
        if item.key in inventory.repeated_keys
    ]
    return Questionnaire(
        **study["wording"],
        inventory=inventory.name,
        scoring=inventory.scoring,
        questions=tuple(questions),
    )
