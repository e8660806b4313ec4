"""Proposing what each column is, for the user to confirm or correct."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from statistics import median

import pandas as pd

from surveys.core.errors import InputError
from surveys.core.importing.answers import Answers, count_answers, says_no_answer
from surveys.core.importing.design import known_questions
from surveys.core.importing.identifying import identifies, name_words
from surveys.core.importing.layouts import FileLayout, not_real, recognise
from surveys.core.importing.matching import named_items
from surveys.core.importing.numbers import MOST_OPTIONS, holds_quantities
from surveys.core.importing.options import word_levels
from surveys.core.importing.plan import ROLES, Plan, Use
from surveys.core.importing.scale_steps import labelled_ends
from surveys.core.instruments import INVENTORIES, load_inventory
from surveys.core.question import Question
from surveys.core.questionnaire import Questionnaire
from surveys.core.tables import Source
from surveys.core.tables.cells import counted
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
# What the columns of one grid share: "Q1_" of Q1_7, or the question before a row's wording.
GRID_STEM = re.compile(r"(.+[_.])\d+|(.+\[).+\]|(.+? - ).+")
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
        is_unlisted = use is Use.DEMOGRAPHIC and column not in answers
        if is_unlisted and not holds_quantities(source, column, layout.missing):
            use = Use.IGNORE
        if (use is Use.ID and Use.ID in uses.values()) or (questionnaire and use in ROLES):
            use = Use.IGNORE
        uses[column] = use
    if not questionnaire and not recognised:
        uses |= _items_by_scale(source, uses, answers)
    elif inventory and len(recognised) < len(load_inventory(inventory).items):
        others = _rest_of_grid(source, recognised, uses, answers)
        uses |= dict.fromkeys(others, Use.ITEM)
        if len(others) >= len(recognised):
            # A longer inventory, which shares some items with a bundled one, has keys of its own.
            inventory, recognised = None, {}
    plan = Plan(uses={column: uses[column] for column in cells.columns}, inventory=inventory)
    if inventory and _zero_is_missing([answers[each] for each in recognised]):
        real = [name for name in answers if name not in recognised and _zero_is_real(answers[name])]
        coded = {column: ("0",) for column in cells.columns if column not in real}
        plan = plan.replace(column_missing=coded) if real else plan.replace(missing=("0",))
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
    counts = {cell: count for cell, count in counted(column.head(1000)).items() if cell}
    cells, filled = list(counts), sum(counts.values())
    numbers = [number for number in map(as_number, cells) if number is not None]
    if not cells or TECHNICAL_NAME.fullmatch(names[0]):
        return Use.IGNORE
    if ID_NAME.fullmatch(names[0]):
        return Use.ID if len(cells) == filled else Use.IGNORE
    if TIME_NAME.search(names[0]) and len(names[0].split()) < 5 and max(numbers, default=0) > 11:
        return Use.TIME
    if any(map(DEMOGRAPHIC_NAME.fullmatch, names)):
        return Use.DEMOGRAPHIC
    words_each = sum(len(cell.split()) for cell in cells) / len(cells)
    rated = answers is not None and word_levels(answers) is not None
    if len(cells) > 0.8 * filled and words_each >= 4 and not rated:
        return Use.TEXT
    return Use.QUESTION if answers and len(answers.counts) <= MOST_OPTIONS else Use.IGNORE


def _rest_of_grid(
    source: Source,
    recognised: Collection[str],
    uses: Mapping[str, Use],
    answers: Mapping[str, Answers],
) -> list[str]:
    """The other rated columns that lie among the recognised ones, or are named like them."""
    columns = list(source.cells.columns)
    places = [columns.index(column) for column in recognised]
    among, stems = set(columns[min(places) : max(places)]), set(map(_grid_stem, recognised)) - {""}
    rated = _rating_scales(source, [*recognised, *_questions(uses)], answers)
    own = {rated[column] for column in recognised if column in rated}
    alike = (column for column in rated if column not in recognised and rated[column] in own)
    return [column for column in alike if column in among or _grid_stem(column) in stems]


def _grid_stem(column: str) -> str:
    match = GRID_STEM.fullmatch(column[:1000])
    return "".join(match.groups("")) if match else ""


def _questions(uses: Mapping[str, Use]) -> list[str]:
    return [column for column, use in uses.items() if use is Use.QUESTION]


def _rating_scales(
    source: Source, columns: Sequence[str], answers: Mapping[str, Answers]
) -> dict[str, object]:
    """For the columns that look like ratings: their vocabulary, or else "numbers"."""
    scales: dict[str, object] = {}
    tops = {}
    for column in columns:
        found = word_levels(answers[column])
        top = _top_step(answers[column], source.value_labels.get(column, {}))
        if found and len(found[0].levels) > 5:
            scales[column] = found[0]
        elif not answers[column].words and 2 < top <= 11:
            scales[column], tops[column] = "numbers", top
    # A number that goes well above what most reach, such as one of siblings, is no rating.
    usual = median(tops.values()) if tops else 0
    return {column: scale for column, scale in scales.items() if tops.get(column, 0) <= usual + 2}


def _top_step(answers: Answers, labels: Mapping[str, str]) -> float:
    """The highest number, without a labelled code such as 9 for "Don't know"."""
    steps = [n for v, n in answers.numbers.items() if not says_no_answer(labels.get(v, v))]
    if ends := labelled_ends(answers, labels):
        steps = [number for number in steps if number <= ends[1] or f"{number:g}" not in labels]
    return max(steps, default=0)


def _items_by_scale(
    source: Source, uses: Mapping[str, Use], answers: Mapping[str, Answers]
) -> dict[str, Use]:
    """With no inventory to go by, the items are the columns on the commonest rating scale."""
    scales = _rating_scales(source, _questions(uses), answers)
    commonest = [scale for scale, _ in Counter(scales.values()).most_common(1)]
    changes = {column: Use.ITEM for column, scale in scales.items() if scale in commonest}
    columns = list(uses)
    for before, column, after in zip(columns, columns[1:], columns[2:], strict=False):
        # "Country" between Folk and Classical music, and rated like them, is no demographic.
        is_between = column in answers and {before, after} <= changes.keys()
        if uses[column] is Use.DEMOGRAPHIC and is_between:
            levels = [set(answers[one].counts) for one in (before, column, after)]
            if levels[0] == levels[1] == levels[2]:
                changes[column] = Use.ITEM
    if Use.QUESTION not in (dict(uses) | changes).values():
        # Something must be left to predict.
        described = (column for column in answers if uses[column] is Use.DEMOGRAPHIC)
        changes |= {c: Use.QUESTION for c in described if len(answers[c].counts) <= MOST_OPTIONS}
    return changes


def _zero_is_missing(items: list[Answers]) -> bool:
    """On a form that runs from 1 to 5, a 0 beside 5s can only stand for no answer."""
    return {"0", "5"} <= {value for item in items for value in item.counts} <= set("012345")


def _zero_is_real(answers: Answers) -> bool:
    counts = answers.counts
    return counts["0"] > counts.total() / 20 or counts.keys() == {"0", "1"}
