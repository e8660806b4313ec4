"""The bundled inventories and study templates, assembled from surveys/instruments/."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from surveys.core.errors import InputError
from surveys.core.question import Option, Question, Role
from surveys.core.questionnaire import Questionnaire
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
    declinable_keys: tuple[str, ...]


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
        declinable_keys=tuple(form.get("declinable", ())),
    )


def listed_question(entry: dict[str, Any], **fields: Any) -> Question:
    """Build a question whose options are given as a list of labels."""
    given = fields | entry
    may_decline = given.pop("may_decline", "sensitive" in given)
    options = list(numbered_options(given.pop("options", []), may_decline=may_decline))
    if way_out := given.pop("way_out", None):
        # It stands before "Prefer not to say", whose code follows those of the answers.
        option = Option(code=len(options) + 1, label=way_out, declines=True)
        options.insert(len(options) - may_decline, option)
    return Question(**given, options=tuple(options))


@cache
def load_template(name: str) -> Questionnaire:
    if name not in TEMPLATES:
        raise InputError(f"There is no template {name!r}. Choose {' or '.join(TEMPLATES)}.")
    inventory, study = load_inventory(TEMPLATES[name]), read_instrument("study")
    labels = study["accuracy_labels"]
    items = [
        item.replace(
            section="statements",
            lead_in=study["lead_in"],
            options=numbered_options(labels, may_decline=item.key in inventory.declinable_keys),
        )
        for item in inventory.items
    ]
    commonsense = read_instrument("commonsense")["questions"]
    questions = items + [listed_question(entry, section="questions") for entry in commonsense]
    for check in study["attention"]:
        place = check.pop("place")
        questions.insert(place, listed_question(check, role=Role.ATTENTION, options=labels))
    # The repeats come as far from their originals as the survey allows.
    repeat = {"role": Role.REPEAT, "section": "statements_again"}
    questions += [
        item.replace(key=f"{item.key}_again", repeats=item.key, **repeat)
        for item in items
        if item.key in inventory.repeated_keys
    ]
    background = {"role": Role.DEMOGRAPHIC, "section": "background", "required": False}
    questions += [listed_question(entry, **background) for entry in study["background"]]
    declined = {
        key: Variable(points={o.code: None if o.declines else o.code for o in item.options})
        for item in items
        if (key := item.key) in inventory.declinable_keys
    }
    return Questionnaire(
        **study["wording"],
        inventory=inventory.name,
        scoring=inventory.scoring.replace(variables=inventory.scoring.variables | declined),
        sections=study["sections"],
        questions=tuple(questions),
    )
