"""What the Scoring pages read: every question that a study has or had, beside its scoring."""

from dataclasses import dataclass
from functools import cached_property

from django.utils.translation import gettext as _

from surveys.core.editing import fingerprint
from surveys.core.frozen import unchecked
from surveys.core.plain import plainly
from surveys.core.question import PURPOSES, Question
from surveys.core.questionnaire import Questionnaire, pool
from surveys.editor.queries import DraftState, draft_state
from surveys.models import ScoringVersion, Study


@dataclass
class ScoringState:
    editor: DraftState

    @cached_property
    def pooled(self) -> Questionnaire:
        """As they were asked, with the draft's and the dropped ones."""
        return pool(self.editor.versions).with_scoring(self.editor.scoring)

    @cached_property
    def scorable(self) -> dict[str, Question]:
        """With plain wording. Labels stay as they were typed, since they are matched to steps."""
        asked = (one for one in self.pooled.with_role(*PURPOSES) if one.on_page)
        return {one.key: unchecked(one, text=self.plain.question(one.key).text) for one in asked}

    @cached_property
    def plain(self) -> Questionnaire:
        return pool([plainly(version) for version in self.editor.versions])

    @cached_property
    def fingerprint(self) -> str:
        return fingerprint(self.pooled, ("questions", "scoring"))

    def standing(self, key: str) -> str:
        """A word for a question that participants are not asked at present."""
        if key not in self.editor.questionnaire.positions:
            return _("Dropped")
        return (
            _("Draft") if self.editor.current and key not in self.editor.history.questions else ""
        )


def scoring_state(study: Study) -> ScoringState:
    return ScoringState(draft_state(study))


def published_under(state: ScoringState, version: ScoringVersion) -> set[str]:
    """The questions that were published by the time that this scoring was replaced."""
    successor = version.study.scorings.filter(pk__gt=version.pk).first()
    return {
        key
        for one in state.editor.published
        if successor is None or (one.published_at and one.published_at <= successor.created_at)
        for key in one.questionnaire.positions
    }
