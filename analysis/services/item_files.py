"""Reading a file of item answers for a study."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
import pandas as pd

from analysis.core.prediction.item_files import item_points, read_items
from surveys.core.errors import InputError
from surveys.core.limits import MAX_COLUMNS
from surveys.core.questionnaire import Role
from surveys.models import Study
from surveys.studies.queries import pooled_questionnaire


def items_in_file(
    *, study: Study, content: bytes, name: str, missing: Collection[str] = (), hint: bool = True
) -> np.ndarray:
    """The matrix that `predict_answers` takes. `hint` suggests `--missing` in errors."""
    items = pooled_questionnaire(study).with_role(Role.ITEM)
    return read_items(
        content, name, items, missing=[*missing, *_missing_at_import(study)], hint=hint
    )


def items_in_records(*, study: Study, records: Sequence[Mapping[str, object]]) -> np.ndarray:
    """The same from one mapping per person, with None for no answer."""
    items = pooled_questionnaire(study).with_role(Role.ITEM)
    if len({key for record in records for key in record}) > MAX_COLUMNS:
        raise InputError(f"The people have more than {MAX_COLUMNS:,} different keys between them.")
    cells = [{k: "" if v is None else str(v).strip() for k, v in one.items()} for one in records]
    table = pd.DataFrame(cells, index=range(1, len(cells) + 1), dtype=str).fillna("")
    return item_points(table, "The request", items, _missing_at_import(study))


def _missing_at_import(study: Study) -> list[str]:
    return [value for file in study.imported_files.all() for value in file.missing]
