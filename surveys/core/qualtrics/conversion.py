"""A Qualtrics survey file as a questionnaire, with a report on every part of it."""

from dataclasses import dataclass

from pydantic import ValidationError

from surveys.core.errors import InputError
from surveys.core.frozen import explain
from surveys.core.history import History
from surveys.core.qualtrics.document import read_document
from surveys.core.qualtrics.embedded import count_settings, mark_scripted
from surveys.core.qualtrics.endings import settle_endings
from surveys.core.qualtrics.flow import FlowReader
from surveys.core.qualtrics.report import Outcome, Report
from surveys.core.qualtrics.settings import language_of, report_settings
from surveys.core.qualtrics.state import State
from surveys.core.qualtrics.wording import summary
from surveys.core.questionnaire import Questionnaire


@dataclass(frozen=True)
class Conversion:
    questionnaire: Questionnaire
    report: Report


def convert(content: bytes) -> Conversion:
    document = read_document(content)
    state = State(document, count_settings(document.flow))
    mark_scripted(state)
    FlowReader(state).read()
    settle_endings(state)
    report_settings(state)
    if not any(one.on_page for part in state.draft.parts for one in part.questions):
        lost = (row.detail for row in state.report.rows() if row.outcome is Outcome.LEFT_OUT)
        raise InputError(
            f"No question in the survey's flow could be brought. {next(lost, '')}".strip()
        )
    title = summary(document.entry.get("SurveyName"), 200) or "Survey"
    try:
        questionnaire = state.draft.questionnaire(title=title, language=language_of(state))
    except ValidationError as error:
        raise InputError(f"The survey could not be converted. {explain(error)}") from None
    History().check(questionnaire)
    return Conversion(questionnaire, state.report)
