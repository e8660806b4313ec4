"""Predicting answers with a study's served model, for commands, pages and the API.

`items_in_file` and `items_in_records` read people's item answers into a matrix. The `predict_`
functions turn that matrix, or trait scores, into probabilities, and `predictions_csv` into CSV.
"""

import io
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest

import numpy as np
import pandas as pd

from analysis.core.prediction.item_files import item_points, read_items
from analysis.prediction.served import Prediction, Predictor
from surveys.core.errors import InputError
from surveys.core.limits import MAX_COLUMNS
from surveys.core.questionnaire import Role
from surveys.core.spreadsheet import write_csv
from surveys.core.tables.roster import Roster
from surveys.models import Study
from surveys.studies.queries import pooled_questionnaire

COLUMNS = ("row", "question", "option", "probability")
PEOPLE_AT_ONCE = 1000


def predict_answers(*, study: Study, items: np.ndarray) -> list[Prediction]:
    """`items` is (people, items) in scale points, as `Dataset.item_points`; NaN is missing."""
    return _predictor(study).from_items(items)


def predict_from_traits(*, study: Study, scores: Mapping[str, float]) -> list[Prediction]:
    """For one person or audience known only by trait scores. A trait left out is average."""
    return _predictor(study).from_traits(scores)


def predict_audience(*, study: Study, items: np.ndarray) -> list[Prediction]:
    """The expected answer shares of a group: the mean of its members' probabilities."""
    predictor = _predictor(study)
    totals = [
        [each.probabilities.sum(axis=0, keepdims=True) for each in predictions]
        for predictions in _in_batches(predictor, items)
    ]
    return [
        replace(each, probabilities=np.sum(parts, axis=0) / len(items))
        for each, *parts in zip(predictor.from_items(items[:0]), *totals, strict=True)
    ]


def predictions_csv(*, study: Study, items: np.ndarray, roster: Roster) -> Iterator[str]:
    """Stream a line per person, question and option. Errors are raised before any output."""
    predictor = _predictor(study)
    # One template holds a person's lines, so that names are quoted once and not once per person.
    endings = [
        _csv_line(each.question.key, option.value).replace("%", "%%") + ",%.10g"
        for each in predictor.from_items(items[:0])
        for option in each.options
    ]

    def pieces() -> Iterator[str]:
        yield _csv_line(*COLUMNS, *(["id"] if roster.ids else [])) + "\r\n"
        people = zip_longest(roster.rows, roster.ids)
        for predictions in _in_batches(predictor, items) if endings else ():
            lines = []
            for chances in np.hstack([each.probabilities for each in predictions]).tolist():
                row, person_id = next(people)
                id_cell = "" if person_id is None else _csv_line("", person_id)
                end = id_cell.replace("%", "%%") + "\r\n"
                template = f"{row}," + f"{end}{row},".join(endings) + end
                lines.append(template % tuple(chances))
            yield "".join(lines)

    return pieces()


def items_in_file(
    *, study: Study, content: bytes, name: str, missing: Collection[str] = (), id_column: str = ""
) -> tuple[np.ndarray, Roster]:
    """The matrix that `predict_answers` takes, and who is in each of its rows."""
    items = pooled_questionnaire(study).with_role(Role.ITEM)
    return read_items(
        content, name, items, missing=[*missing, *_missing_at_import(study)], id_column=id_column
    )


def items_in_records(*, study: Study, records: Sequence[Mapping[str, object]]) -> np.ndarray:
    """The matrix that `predict_answers` takes, from a mapping per person. None is no answer."""
    items = pooled_questionnaire(study).with_role(Role.ITEM)
    if len({key for record in records for key in record}) > MAX_COLUMNS:
        raise InputError(f"The people have more than {MAX_COLUMNS:,} different keys between them.")
    cells = [{k: "" if v is None else str(v).strip() for k, v in one.items()} for one in records]
    table = pd.DataFrame(cells, index=range(1, len(cells) + 1), dtype=str).fillna("")
    return item_points(table, "The request", items, _missing_at_import(study))


def _predictor(study: Study) -> Predictor:
    if predictor := Predictor.of(study):
        return predictor
    raise InputError(f"{study.slug!r} has no model yet. It is trained as soon as answers arrive.")


def _in_batches(predictor: Predictor, items: np.ndarray) -> Iterator[list[Prediction]]:
    for start in range(0, len(items), PEOPLE_AT_ONCE):
        yield predictor.from_items(items[start : start + PEOPLE_AT_ONCE])


def _csv_line(*cells: str) -> str:
    line = io.StringIO()
    write_csv(line, cells, [])
    return line.getvalue().removesuffix("\r\n")


def _missing_at_import(study: Study) -> list[str]:
    return [value for file in study.imported_files.all() for value in file.missing]
