"""Carrying out a plan: from cells to answer codes, times, dates and IDs."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from surveys.core.codes import PAGE_SECONDS_DTYPE
from surveys.core.dataset import comparable, pack_answers, without_missing_codes
from surveys.core.errors import InputError, Message, Note
from surveys.core.importing import layouts
from surveys.core.importing.assignments import fill_in_conditions
from surveys.core.importing.dates import MOMENT, date_order, moments_in, zone_named
from surveys.core.importing.design import Design, Destination, design_questionnaire
from surveys.core.importing.durations import page_seconds
from surveys.core.importing.missing import Blanked, MissingCodes, blanked_cells, left_empty
from surveys.core.importing.people import ids_in, refuse_totals
from surveys.core.importing.plan import Plan, Use
from surveys.core.question import Role
from surveys.core.questionnaire import Questionnaire
from surveys.core.tables import Source
from surveys.core.tables.cells import codes_for
from surveys.core.tables.columns import list_names
from surveys.core.tables.spelling import NO_VALUE, canonical


@dataclass(frozen=True)
class Batch:
    """A table's people, in its order. Every array and list has an entry for each."""

    questionnaire: Questionnaire
    # The keys that the table has answers for.
    keys: list[str]
    # uint8 (people, questions), in the questionnaire's order.
    codes: np.ndarray
    # By key. NaN is missing.
    numbers: dict[str, np.ndarray]
    rows: np.ndarray
    # "complete", "partial" or "screened_out".
    statuses: np.ndarray
    # Both as the file marks them.
    simulated: np.ndarray
    excluded: np.ndarray
    exclusion_reason: str
    page_seconds: np.ndarray
    # In UTC, with NaT for none.
    started: np.ndarray
    finished: np.ndarray
    # "" for a person without one; empty if there is no ID column.
    ids: list[str]
    details: dict[str, list[str]]
    texts: dict[str, list[str]]
    # By question key: the values that the user says mean "no answer".
    missing: dict[str, tuple[str, ...]]
    blanked: list[Blanked]
    # How many rows were previews, tests or spam.
    dropped: int
    notes: list[Note]

    def __len__(self) -> int:
        return len(self.codes)

    @cached_property
    def answered(self) -> np.ndarray:
        """`codes`, with missing codes as unanswered."""
        return without_missing_codes(self.codes, self.questionnaire.questions)

    @cached_property
    def answers(self) -> np.ndarray:
        """As a response stores them, with a row for each person."""
        return pack_answers(self.questionnaire, self.codes, self.numbers)

    def answers_to(self, keys: list[str]) -> np.ndarray:
        return comparable(self.questionnaire, self.answered, self.numbers, keys)


def convert(source: Source, plan: Plan, target: Destination, *, time_zone: str = "UTC") -> Batch:
    """`time_zone` is for dates whose zone neither the file nor the plan states."""
    _check_plan(plan)
    layout = layouts.recognise(source)
    notes = list(source.notes)
    if (dropped := layouts.not_real(source.cells, layout)).any():
        if dropped.all():
            raise InputError("Every row is a preview, a test or spam, so there is nobody to add.")
        notes.append(f"Previews, tests and spam were left out: {_rows(source.cells, dropped)}.")
        source = replace(source, cells=source.cells[~dropped])
    source = replace(source, cells=layouts.with_declines(source.cells, layout))
    cells = source.cells
    refuse_totals(cells)
    layouts.refuse_several_rows_each(cells, layout)
    missing = MissingCodes(plan, layout.missing, target.missing)
    design = design_questionnaire(source, plan, target, missing)
    codes, texts = _answers(cells, design, missing)
    notes += design.notes
    notes += fill_in_conditions(design.questionnaire, codes, texts)

    unfinished = layouts.unfinished(cells, layout, design.questions.keys())
    answered = without_missing_codes(codes, design.questionnaire.questions).any(axis=1)
    if (blank := ~answered & ~unfinished).any():
        notes.append(f"Kept as partial, because they hold no answers: {_rows(cells, blank)}.")
    statuses = np.array(["complete", "partial"], dtype=object).take(unfinished | blank)
    statuses[layouts.screened_out(cells, layout)] = "screened_out"
    excluded = layouts.excluded(cells, layout) & (statuses == "complete")
    reason = layouts.EXCLUSION_REASONS.get(layout.tool, "")
    if excluded.any():
        notes.append(f"Kept, but excluded from the analysis: {_rows(cells, excluded)}. {reason}")

    seconds = np.empty((len(cells), 0), dtype=PAGE_SECONDS_DTYPE)
    if times := [cells[name] for name in cells.columns if plan.uses.get(name) is Use.TIME]:
        seconds, note = page_seconds(times, missing.of, plan.time_unit)
        notes.append(note)
    dates = _dates(cells, plan, plan.time_zone or source.time_zone or time_zone, notes)
    ids = [each for column in plan.columns(Use.ID) for each in ids_in(cells[column])]
    if "" in ids and any(ids):
        notes.append(f"These have no ID: {_rows(cells, np.array(ids) == '')}.")
    return Batch(
        questionnaire=design.questionnaire,
        keys=[each.key for each in design.questions.values() if each.role is not Role.TEXT],
        codes=codes,
        numbers={one.question.key: one.values for one in design.numbers.values()},
        rows=cells.index.to_numpy(),
        statuses=statuses,
        simulated=layouts.simulated(cells, layout),
        excluded=excluded,
        exclusion_reason=reason,
        page_seconds=seconds,
        started=dates[Use.STARTED],
        finished=dates[Use.FINISHED],
        ids=ids if any(ids) else [],
        details={column: cells[column].tolist() for column in plan.columns(Use.DETAIL)},
        texts=texts,
        missing={
            question.key: given
            for column, question in design.questions.items()
            if (given := missing.given(column))
        },
        blanked=[
            *blanked_cells(design.answers, design.questions, design.questionnaire.scoring),
            *(cell for one in design.numbers.values() for cell in one.blanked),
        ],
        dropped=int(dropped.sum()),
        notes=notes,
    )


def _check_plan(plan: Plan) -> None:
    for use, name in ((Use.ID, "ID"), (Use.STARTED, "start date"), (Use.FINISHED, "finish date")):
        if len(columns := plan.columns(use)) > 1:
            raise InputError(f"Only one column can be the {name}, not {list_names(columns)}.")
    if plan.columns(Use.DETAIL) and not plan.columns(Use.ID):
        raise InputError("Identifying columns are kept beside an ID, so choose an ID column too.")


def _answers(
    cells: pd.DataFrame, design: Design, missing: MissingCodes
) -> tuple[np.ndarray, dict[str, list[str]]]:
    positions, scoring = design.questionnaire.positions, design.questionnaire.scoring
    codes = np.zeros((len(positions), len(cells)), dtype=np.uint8)
    texts = {}
    for column, question in design.questions.items():
        absent = missing.of(column, question)
        if question.role is Role.TEXT:
            absent |= NO_VALUE - missing.real(column)
            texts[question.key] = [
                "" if len(text) < 20 and canonical(text) in absent else text
                for text in cells[column].tolist()
            ]
        elif column in design.numbers:
            codes[positions[question.key]] = design.numbers[column].codes
        else:
            empty = left_empty(question, design.answers[column], absent, scoring)
            codes[positions[question.key]] = codes_for(question, cells[column], empty)
    return np.ascontiguousarray(codes.T), texts


def _dates(
    cells: pd.DataFrame, plan: Plan, zone_name: str, notes: list[Note]
) -> dict[Use, np.ndarray]:
    dates = dict.fromkeys((Use.STARTED, Use.FINISHED), np.full(len(cells), "NaT", MOMENT))
    columns = plan.columns(Use.STARTED, Use.FINISHED)
    zone = zone_named(zone_name)
    for column in columns:
        try:
            order = plan.date_order or date_order([cells[name] for name in columns])
            dates[plan.uses[column]] = moments_in(cells[column], order, zone)
        except InputError as error:
            if column not in plan.optional_dates:
                raise
            text = f"The dates in {column} were left out. {error.message.text}"
            notes.append(Message(text, *error.message.advice))
    return dates


def _rows(cells: pd.DataFrame, chosen: np.ndarray) -> str:
    rows = cells.index[chosen]
    return f"{'row' if len(rows) == 1 else 'rows'} {list_names(map(str, rows))}"
