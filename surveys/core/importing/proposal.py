"""Proposing what each column is, for the user to confirm or correct."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from statistics import median

import pandas as pd

from surveys.core.errors import InputError
from surveys.core.importing.answers import Answers, count_answers
from surveys.core.importing.design import known_questions
from surveys.core.importing.identifying import identifies, name_words
from surveys.core.importing.layouts import FileLayout, not_real, recognise
from surveys.core.importing.matching import named_items
from surveys.core.importing.options import word_levels
from surveys.core.importing.plan import ROLES, Plan, Use
from surveys.core.instruments import INVENTORIES, load_inventory
from surveys.core.questionnaire import Question, Questionnaire
from surveys.core.tables import Source
from surveys.core.tables.cells import distinct
from surveys.core.tables.spelling import as_number, canonical

ID_NAME = re.compile(
    r"((response|respondent|participant|subject|record|person|case|prolific) ?)?p?id"
    r"|participant|subject|respondent"
)
TIME_NAME = re.compile(r"\b(time|rt|seconds|secs|ms|duration)\d*\b|elapse")
DEMOGRAPHIC_NAME = re.compile(
    r"(.* your )?(age|gender|sex|education|race|ethnicity|country|nationality|income|religion)"
    r"|how old are you"
)
TECHNICAL_NAME = re.compile(r"browser|operating ?system|os|screen ?[wh].*|user ?agent|column \d+")
MOST_OPTIONS = 12
USES = {role: use for use, role in ROLES.items()}


@dataclass(frozen=True)
class Proposal:
    plan: Plan
    layout: FileLayout
    # Left out, because they could identify someone.
    identifying: list[str]
    # By column: the inventory's item, or the study's question.
    recognised: dict[str, Question]
    # Of the columns that have few enough different answers to be questions.
    answers: dict[str, Answers]


def propose(source: Source, questionnaire: Questionnaire | None = None) -> Proposal:
    """`questionnaire` is that of the study to add to, if there is one."""
    layout = recognise(source)
    dropped = not_real(source.cells, layout)
    cells = source.cells[~dropped] if dropped.any() else source.cells
    identifying = [name for name in cells if identifies(cells[name], source.wording.get(name, ""))]
    uses = dict.fromkeys(identifying, Use.IGNORE) | layout.uses
    rest = [column for column in cells.columns if column not in uses]
    answers = {name: found for name in rest if (found := _answers(cells[name], layout))}
    inventory, recognised = None, known_questions(source, rest, questionnaire)
    if questionnaire is None:
        inventory, recognised = _recognise_inventory(source, list(answers))
    uses |= {column: USES.get(each.role, Use.QUESTION) for column, each in recognised.items()}
    for column in (column for column in rest if column not in recognised):
        use = _guess(cells[column], source.wording.get(column, ""), answers.get(column))
        if (use is Use.ID and Use.ID in uses.values()) or (questionnaire and use in ROLES):
            use = Use.IGNORE
        uses[column] = use
    if not recognised and not questionnaire:
        uses |= _items_by_scale(uses, answers)
    missing = _zero_as_missing([answers[each] for each in recognised]) if inventory else ()
    for column in (answers.keys() - recognised.keys()) if missing else ():
        # Here 0 is a real answer, which the proposed missing code would erase.
        counts = answers[column].counts
        if counts["0"] > counts.total() / 20 or counts.keys() == {"0", "1"}:
            uses[column] = Use.IGNORE
    plan = Plan(
        uses={column: uses[column] for column in cells.columns},
        inventory=inventory,
        missing=missing,
    )
    return Proposal(plan, layout, identifying, recognised, answers)


def _answers(column: pd.Series, layout: FileLayout) -> Answers | None:
    try:
        return count_answers(column, layout.missing)
    except InputError:
        return None


def _recognise_inventory(
    source: Source, columns: list[str]
) -> tuple[str | None, dict[str, Question]]:
    """Wording is proof. Keys like A1 are used by many inventories, so it takes all of them."""
    found = {}
    for name in INVENTORIES:
        inventory = load_inventory(name)
        items = named_items(source, columns, inventory)
        worded = {
            column: item
            for column, item in items.items()
            if " " in column or " " in source.wording.get(column, "")
            if not canonical(column).endswith(canonical(item.key))
            or item.text[:-1].lower() in source.wording.get(column, "").lower()
        }
        found[name] = items if len(items) == len(inventory.items) else worded
    best = max(found, key=lambda name: len(found[name]))
    return (best, found[best]) if len(found[best]) > 1 else (None, {})


def _guess(column: pd.Series, wording: str, answers: Answers | None) -> Use:
    names = [name_words(text) for text in (str(column.name), wording) if text]
    cells = [cell for cell in distinct(column.head(1000))[1] if cell]
    filled = int((column.head(1000) != "").sum())
    numbers = [number for number in map(as_number, cells) if number is not None]
    if not cells or TECHNICAL_NAME.fullmatch(names[0]):
        return Use.IGNORE
    if ID_NAME.fullmatch(names[0]):
        return Use.ID if len(cells) == filled else Use.IGNORE
    if TIME_NAME.search(names[0]) and len(names[0].split()) < 5 and max(numbers, default=0) > 11:
        return Use.TIME
    if any(map(DEMOGRAPHIC_NAME.fullmatch, names)):
        return Use.DEMOGRAPHIC if answers else Use.IGNORE
    words_each = sum(len(cell.split()) for cell in cells) / len(cells)
    rated = answers is not None and word_levels(answers) is not None
    if len(cells) > 0.8 * filled and words_each >= 4 and not rated:
        return Use.TEXT
    return Use.QUESTION if answers and len(answers.counts) <= MOST_OPTIONS else Use.IGNORE


def _items_by_scale(uses: Mapping[str, Use], answers: Mapping[str, Answers]) -> dict[str, Use]:
    """With no inventory to go by, the items are the columns on the commonest rating scale."""
    scales: dict[str, object] = {}
    for column in (column for column, use in uses.items() if use is Use.QUESTION):
        found, numbers = word_levels(answers[column]), answers[column].numbers.values()
        if found and len(found[0].levels) > 5:
            scales[column] = found[0]
        elif numbers and not answers[column].words and 2 < max(numbers) <= 11:
            scales[column] = "numbers"
    scales = _without_counts(scales, answers)
    commonest = [scale for scale, _ in Counter(scales.values()).most_common(1)]
    changes = {column: Use.ITEM for column, scale in scales.items() if scale in commonest}
    columns = list(uses)
    for before, column, after in zip(columns, columns[1:], columns[2:], strict=False):
        # "Country" between Folk and Classical music, and rated like them, is no demographic.
        if uses[column] is Use.DEMOGRAPHIC and {before, after} <= changes.keys():
            levels = [set(answers[one].counts) for one in (before, column, after)]
            if levels[0] == levels[1] == levels[2]:
                changes[column] = Use.ITEM
    if Use.QUESTION not in (dict(uses) | changes).values():
        # Something must be left to predict.
        described = (column for column, use in uses.items() if use is Use.DEMOGRAPHIC)
        changes |= {c: Use.QUESTION for c in described if len(answers[c].counts) <= MOST_OPTIONS}
    return changes


def _without_counts(scales: dict[str, object], answers: Mapping[str, Answers]) -> dict[str, object]:
    """A number that goes well above what most reach, such as one of siblings, is no rating."""
    tops = {
        c: max(answers[c].numbers.values()) for c, scale in scales.items() if scale == "numbers"
    }
    usual = median(tops.values()) if tops else 0
    return {column: scale for column, scale in scales.items() if tops.get(column, 0) <= usual + 2}


def _zero_as_missing(items: list[Answers]) -> tuple[str, ...]:
    """On a form that runs from 1 to 5, a 0 beside 5s can only stand for no answer."""
    values = {value for item in items for value in item.counts}
    return ("0",) if {"0", "5"} <= values <= set("012345") else ()
