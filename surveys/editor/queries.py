"""What the editor reads: a study's draft and published versions, and the ready-made questions."""

from dataclasses import dataclass
from functools import cache, cached_property

from surveys.core.editing import fingerprint
from surveys.core.errors import InputError
from surveys.core.history import History
from surveys.core.instruments import FOLDER
from surveys.core.questionnaire import Questionnaire
from surveys.core.scoring import Scoring
from surveys.core.study_file import read_questionnaire, write_questionnaire
from surveys.models import DraftEdit, Study, Version
from surveys.studies.queries import current_scoring


@dataclass
class DraftState:
    published: list[Version]
    draft: Version | None
    scoring: Scoring

    @property
    def current(self) -> Version | None:
        return self.published[-1] if self.published else None

    @cached_property
    def questionnaire(self) -> Questionnaire:
        """What an edit starts from: the draft, or else the current version, with the scoring."""
        return (self.draft or self.published[-1]).questionnaire.with_scoring(self.scoring)

    @property
    def versions(self) -> list[Questionnaire]:
        """Oldest first, and the draft last."""
        return [one.questionnaire for one in (*self.published, self.draft) if one]

    @cached_property
    def history(self) -> History:
        return History([version.questionnaire for version in self.published])

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self.questionnaire)

    def version(self, number: int | None = None) -> Version:
        """The newest by default, which may be the draft."""
        versions = {one.number: one for one in (*self.published, self.draft) if one}
        if number is not None and number not in versions:
            raise InputError(f"There is no version {number}. The newest is {max(versions)}.")
        return versions[number or max(versions)]

    def as_toml(self, number: int | None = None) -> str:
        chosen = self.version(number).questionnaire
        return write_questionnaire(chosen.with_scoring(self.scoring), self.history)


def draft_state(study: Study) -> DraftState:
    versions = list(study.versions.all())
    return DraftState(
        published=[version for version in versions if version.published_at],
        draft=next((version for version in versions if not version.published_at), None),
        scoring=current_scoring(study),
    )


def last_edit(study: Study, state: DraftState) -> DraftEdit | None:
    """The edit that can be undone: the newest, if nothing else has changed since."""
    edit = study.draft_edits.defer("definition", "scoring").select_related("author").last()
    return edit if edit and edit.result == state.fingerprint else None


@cache
def ready_made() -> Questionnaire:
    """Demographics, a screener and a free-text prompt that any study can add."""
    return read_questionnaire((FOLDER / "ready-made.toml").read_text(encoding="utf-8"))


def ready_made_in(questionnaire: Questionnaire) -> set[str]:
    """The keys of the ready-made questions that it already asks, in the same words."""
    asked = {question.text for question in questionnaire.questions}
    return {question.key for question in ready_made().questions if question.text in asked}
