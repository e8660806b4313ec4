"""Demographics, a screener and a free-text prompt that any study can add."""

from functools import cache

from surveys.core.instruments import FOLDER
from surveys.core.questionnaire import Questionnaire
from surveys.core.study_file import read_questionnaire


@cache
def ready_made() -> Questionnaire:
    return read_questionnaire((FOLDER / "ready-made.toml").read_text(encoding="utf-8"))
