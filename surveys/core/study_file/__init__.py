"""A questionnaire as a hand-written TOML file (docs/reference/questionnaire-file.md)."""

from surveys.core.study_file.reading import decode, read_questionnaire
from surveys.core.study_file.writing import write_questionnaire

__all__ = ["decode", "read_questionnaire", "write_questionnaire"]
