"""The files that a study can start from."""

from typing import IO

from surveys.core.qualtrics.document import MAX_BYTES
from surveys.core.qualtrics.report import Note
from surveys.core.questionnaire import Questionnaire
from surveys.core.study_file.reading import decode
from surveys.studies.services import questionnaire_from_file


def read_study_file(file: IO[bytes]) -> tuple[Questionnaire, list[Note]]:
    """A Qualtrics survey comes with notes, and a TOML file without."""
    content = file.read(MAX_BYTES + 1)
    if not is_qualtrics(file.name, content):
        return questionnaire_from_file(decode(content)), []
    # The HTML libraries are slow to import.
    from surveys.core.qualtrics.conversion import convert

    conversion = convert(content)
    return conversion.questionnaire, conversion.report.notes()


def is_qualtrics(name: str, content: bytes) -> bool:
    """Browsers may save it under another ending, and TOML never starts with a brace."""
    return name.lower().endswith(".qsf") or content.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{")
