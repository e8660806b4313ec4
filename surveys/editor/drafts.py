"""Opening a study's one draft under a lock, and storing an edit to it.

Each edit applies to the newest draft, so edits to different parts all survive. Where one would
overwrite something, `seen` is the fingerprint of what its author was shown.
"""

from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from surveys.core.editing import fingerprint, settle_inventory
from surveys.core.errors import InputError
from surveys.core.questionnaire import Questionnaire
from surveys.core.scoring import Scoring
from surveys.editor.queries import DraftState, draft_state
from surveys.models import Response, Study
from surveys.studies import audit
from surveys.studies.revisions import lock_study
from surveys.studies.scoring import store_scoring

EDITS_KEPT = 30


class EditConflict(InputError):
    """Someone else changed the same thing first."""


def open_draft(study: Study, seen: str | None = None) -> DraftState:
    """Call it in a transaction."""
    lock_study(study)
    state = draft_state(study)
    if seen is not None:
        require_unchanged(seen, state.fingerprint)
    return state


def require_unchanged(seen: str, now: str) -> None:
    if seen != now:
        raise EditConflict(
            _("Someone else changed this while you had it open, so nothing was saved.")
        )


def save_edit(
    study: Study, state: DraftState, edited: Questionnaire, user: User | None, note: str
) -> bool:
    """As `store`, and it can be undone."""
    rescored = store(study, state, edited, user, note)
    if (result := fingerprint(draft_state(study).questionnaire)) != state.fingerprint:
        study.draft_edits.create(
            definition=state.questionnaire.as_stored(),
            scoring=state.scoring.as_stored(),
            result=result,
            note=note,
            author=user,
        )
        older = study.draft_edits.reverse().values_list("pk", flat=True)[EDITS_KEPT:]
        study.draft_edits.filter(pk__in=list(older)).only("pk").delete()
    return rescored


def store(
    study: Study, state: DraftState, edited: Questionnaire, user: User | None, note: str
) -> bool:
    """Store the questions in the draft, and the scoring beside them. Says if that changed."""
    _store_questions(study, state, edited.with_scoring(Scoring()), user, note)
    return store_scoring(study=study, scoring=edited.scoring, user=user) is not None


def _store_questions(
    study: Study, state: DraftState, edited: Questionnaire, user: User | None, note: str
) -> None:
    before, current = state.versions[-1], state.current and state.current.questionnaire
    if edited != current:
        edited = settle_inventory(edited, before)
    if edited == before:
        return
    state.history.check(edited)
    if state.draft:
        # A new row, so that no cached page or test response refers to the old questions.
        state.draft.responses.filter(source=Response.Source.TEST).delete()
        state.draft.delete()
    if edited != current:
        study.versions.create(
            number=state.current.number + 1 if state.current else 1,
            definition=edited.as_stored(),
        )
    audit.record(study=study, user=user, action="edit", detail=note)
