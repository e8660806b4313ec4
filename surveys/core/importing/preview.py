"""What the preview page shows of a table. It is plain data, so that a worker can store it."""

from datetime import UTC
from typing import Any

import pandas as pd

from surveys.core.errors import InputError
from surveys.core.importing import layouts
from surveys.core.importing.dates import AmbiguousDates, date_order, moments_in
from surveys.core.importing.numbers import MOST_OPTIONS, holds_quantities
from surveys.core.importing.options import word_levels
from surveys.core.importing.plan import ANSWERS, Use
from surveys.core.importing.proposal import Proposal, propose
from surveys.core.instruments import load_inventory
from surveys.core.labels import shorten
from surveys.core.questionnaire import Questionnaire
from surveys.core.scoring import Scoring
from surveys.core.tables import Source
from surveys.core.tables.cells import distinct

EXAMPLES = 2


def describe(source: Source, questionnaire: Questionnaire | None) -> dict[str, Any]:
    proposal, cells = propose(source, questionnaire), source.cells
    plan, layout = proposal.plan, proposal.layout
    layouts.refuse_several_rows_each(cells, layout)
    dates = [cells[column] for column in plan.columns(Use.STARTED, Use.FINISHED)]
    unreadable = {column.name: Use.IGNORE for column in dates if not _holds_dates(column)}
    scoring = questionnaire.scoring if questionnaire else Scoring()
    if plan.inventory:
        scoring = load_inventory(plan.inventory).scoring
    left_out = layouts.not_real(cells, layout)
    return {
        "rows": int((~left_out).sum()),
        "tool": layout.tool,
        "inventory": plan.inventory,
        "recognised": len(proposal.recognised),
        "missing": plan.missing,
        "column_missing": plan.column_missing,
        "dates_ambiguous": _ambiguous([each for each in dates if each.name not in unreadable]),
        "columns": [
            _column(source, proposal, scoring, name) | {"use": unreadable.get(name, use)}
            for name, use in plan.uses.items()
        ],
    }


def _column(source: Source, proposal: Proposal, scoring: Scoring, name: str) -> dict[str, Any]:
    question = proposal.recognised.get(name)
    scale = next(iter(scoring.scales_of(question.key)), None) if question else None
    wording = question.text if question else source.wording.get(name, "")
    about: dict[str, Any] = {
        "name": name,
        "wording": "" if wording.rstrip(".") in name else shorten(wording, 140),
        "identifying": name in proposal.identifying,
        "trait": scale and scale.key,
        "reverse": bool(question and scale and question.key in scale.reversed),
    }
    if about["identifying"]:
        return about
    answers = proposal.answers.get(name)
    if not question:
        missing = proposal.layout.missing
        about["numeric"] = (
            bool(answers.numbers) if answers else holds_quantities(source, name, missing)
        )
    if answers and answers.numbers and not answers.words:
        numbers = sorted(answers.numbers, key=answers.numbers.__getitem__)
        shown = numbers if len(numbers) <= 8 else [*numbers[:3], "…", numbers[-1]]
        return about | {"examples": [shorten(answers.spellings.get(n, n), 30) for n in shown]}
    if answers and (found := word_levels(answers)):
        return about | {"words": [word for _, word in sorted(found[1].items())], "ordered": True}
    if answers and 1 < len(answers.counts) <= MOST_OPTIONS and proposal.plan.uses[name] in ANSWERS:
        return about | {"words": sorted(answers.spellings.values(), key=str.casefold)}
    cells = [cell for cell in distinct(source.cells[name].head(200))[1] if cell]
    more = ["…"] * (len(cells) > EXAMPLES)
    return about | {"examples": [shorten(cell, 40) for cell in cells[:EXAMPLES]] + more}


def _holds_dates(column: pd.Series) -> bool:
    try:
        order = date_order([column])
    except AmbiguousDates:
        order = None
    try:
        return pd.notna(moments_in(column.head(1000), order, UTC)).any()
    except InputError:
        return False


def _ambiguous(columns: list[pd.Series]) -> bool:
    try:
        date_order(columns)
    except AmbiguousDates:
        return True
    return False
