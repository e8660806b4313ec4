"""Predicting answers with a study's served model, for commands, pages and the API.

`profiles_in_file` and `profiles_in_records` read people's item answers or trait scores. The
`predict_` functions turn those into probabilities, and `predictions_csv` into CSV.
"""

import io
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, zip_longest
from typing import Any

import numpy as np
import pandas as pd

from analysis.core.prediction.profiles import Profiles, profiles_in, read_profiles
from analysis.prediction.served import Estimate, Prediction, Predictor
from surveys.core.errors import InputError
from surveys.core.limits import MAX_COLUMNS
from surveys.core.spreadsheet import write_csv
from surveys.core.tables.roster import Roster
from surveys.importing.queries import remembered_missing
from surveys.models import Study
from surveys.studies.queries import pooled_questionnaire

COLUMNS = ("row", "question", "option", "probability")
ESTIMATE_COLUMNS = ("row", "question", "estimate", "low", "high")
PEOPLE_AT_ONCE = 1000


def predict_answers(*, study: Study, items: np.ndarray) -> list[Prediction]:
    """`items` is (people, items) in scale points, as `Dataset.item_points`; NaN is missing."""
    return _predictor(study).from_items(items)


def predict_people(*, study: Study, profiles: Profiles) -> list[Prediction]:
    return _predict(_predictor(study), profiles)


def predict_audience(*, study: Study, profiles: Profiles) -> list[Prediction]:
    """The expected answer shares of a group: the mean of its members' probabilities."""
    predictor = _predictor(study)
    totals = [
        [each.probabilities.sum(axis=0, keepdims=True) for each in predictions]
        for predictions in _in_batches(predictor, profiles)
    ]
    return [
        replace(each, probabilities=np.sum(parts, axis=0) / len(profiles))
        for each, *parts in zip(_predict(predictor, profiles[:0]), *totals, strict=True)
    ]


def predictions_csv(*, study: Study, profiles: Profiles, roster: Roster) -> Iterator[str]:
    """Stream a line per person, question and option. Errors are raised before any output."""
    predictor = _predictor(study)
    # One template holds a person's lines, so that names are quoted once and not once per person.
    endings = [
        _csv_line(each.question.key, option.value).replace("%", "%%") + ",%.10g"
        for each in _predict(predictor, profiles[:0])
        for option in each.options
    ]

    def pieces() -> Iterator[str]:
        yield _csv_line(*COLUMNS, *(["id"] if roster.ids else [])) + "\r\n"
        people = zip_longest(roster.rows, roster.ids)
        for predictions in _in_batches(predictor, profiles) if endings else ():
            lines = []
            for chances in np.hstack([each.probabilities for each in predictions]).tolist():
                row, person_id = next(people)
                id_cell = "" if person_id is None else _csv_line("", person_id)
                end = id_cell.replace("%", "%%") + "\r\n"
                template = f"{row}," + f"{end}{row},".join(endings) + end
                lines.append(template % tuple(chances))
            yield "".join(lines)

    return pieces()


def estimate_people(*, study: Study, profiles: Profiles) -> list[Estimate]:
    """The numbers and outcome scales, which the `predict_` functions leave out."""
    predictor = _predictor(study)
    if not profiles.traits:
        return predictor.estimates_from_items(profiles.values)
    return predictor.estimates_from_traits(_by_trait(profiles))


def estimate_audience(*, study: Study, profiles: Profiles) -> list[Estimate]:
    return [
        replace(each, values=each.values.mean(keepdims=True), ranges=np.empty((1, 0)))
        for each in estimate_people(study=study, profiles=profiles)
    ]


def estimate_rows(estimates: Sequence[Estimate], rows: Iterable[int]) -> Iterator[list[Any]]:
    """ESTIMATE_COLUMNS for each person and number."""
    tables = [np.column_stack([each.values, each.ranges]) for each in estimates]
    for person, row in enumerate(rows):
        for each, table in zip(estimates, tables, strict=True):
            yield [row, each.key, *table[person].tolist()]


def estimates_csv(*, study: Study, profiles: Profiles, roster: Roster) -> Iterator[str]:
    """Stream a line per person and number. Errors are raised before any output."""
    if not (estimates := estimate_people(study=study, profiles=profiles)):
        raise InputError(f"{study.slug!r} has no number or outcome scale with enough answers.")
    id_of = dict(zip(roster.rows, roster.ids, strict=False))
    lines = (
        [*line, id_of[line[0]]] if id_of else line for line in estimate_rows(estimates, roster.rows)
    )
    header = [*ESTIMATE_COLUMNS, *(["id"] if id_of else [])]
    return (_csv_line(*line) + "\r\n" for line in chain([header], lines))


def profiles_in_file(
    *, study: Study, content: bytes, name: str, missing: Collection[str] = (), id_column: str = ""
) -> tuple[Profiles, Roster]:
    return read_profiles(
        content,
        name,
        pooled_questionnaire(study),
        missing=missing,
        missing_answers=remembered_missing(study),
        id_column=id_column,
    )


def profiles_in_records(*, study: Study, records: Sequence[Mapping[str, object]]) -> Profiles:
    """From a mapping per person. None is no answer."""
    if len({key for record in records for key in record}) > MAX_COLUMNS:
        raise InputError(f"The people have more than {MAX_COLUMNS:,} different keys between them.")
    cells = [{k: "" if v is None else str(v).strip() for k, v in one.items()} for one in records]
    table = pd.DataFrame(cells, index=range(1, len(cells) + 1), dtype=str).fillna("")
    asked = pooled_questionnaire(study)
    return profiles_in(table, "The request", asked, missing_answers=remembered_missing(study))


def _predictor(study: Study) -> Predictor:
    if predictor := Predictor.of(study):
        return predictor
    raise InputError(f"{study.slug!r} has no model yet. It is trained as soon as answers arrive.")


def _predict(predictor: Predictor, profiles: Profiles) -> list[Prediction]:
    if not profiles.traits:
        return predictor.from_items(profiles.values)
    return predictor.from_traits(_by_trait(profiles))


def _by_trait(profiles: Profiles) -> dict[str, np.ndarray]:
    return dict(zip(profiles.traits, profiles.values.T, strict=True))


def _in_batches(predictor: Predictor, profiles: Profiles) -> Iterator[list[Prediction]]:
    for start in range(0, len(profiles), PEOPLE_AT_ONCE):
        yield _predict(predictor, profiles[start : start + PEOPLE_AT_ONCE])


def _csv_line(*cells: str) -> str:
    line = io.StringIO()
    write_csv(line, cells, [])
    return line.getvalue().removesuffix("\r\n")
