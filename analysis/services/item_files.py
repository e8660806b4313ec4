"""Reading a file of item answers for a study."""

from collections.abc import Collection

import numpy as np

from analysis.core.prediction.item_files import read_items
from surveys.core.questionnaire import Role
from surveys.models import Study
from surveys.queries.studies import pooled_questionnaire


def items_in_file(
    *, study: Study, content: bytes, name: str, missing: Collection[str] = (), hint: bool = True
) -> np.ndarray:
    """The matrix that `predict_answers` takes. `hint` suggests `--missing` in errors."""
    items = pooled_questionnaire(study).with_role(Role.ITEM)
    at_import = [value for file in study.imported_files.all() for value in file.missing]
    return read_items(content, name, items, missing=[*missing, *at_import], hint=hint)
