"""Edits to the draft as a whole, undoing an edit, and publishing."""

from collections.abc import Mapping
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from surveys.core import editing
from surveys.core.editing.converting import converted
from surveys.core.errors import InputError
from surveys.core.questionnaire import Questionnaire
from surveys.core.rescoring import check_comparable, keeping_dropped
from surveys.editor.drafts import open_draft, require_unchanged, save_edit, store
from surveys.editor.queries import last_edit
from surveys.models import Study, Version
from surveys.studies import audit
from surveys.studies.conversion_notes import require_settled
from surveys.studies.pictures import require_pictures
from surveys.studies.revisions import mark_changed


@transaction.atomic
def change_wording(
    *, study: Study, wording: Mapping[str, Any], seen: str, user: User | None
) -> None:
    state = open_draft(study)
    require_unchanged(seen, editing.fingerprint(state.questionnaire, editing.WORDING))
    fields = {name: wording[name] for name in editing.WORDING if name in wording}
    edited = editing.changed(state.questionnaire, **fields)
    edited = converted(edited) if wording.get("markdown") and not edited.markdown else edited
    save_edit(study, state, edited, user, "changed the consent, debrief or layout")


@transaction.atomic
def reword_phrases(*, study: Study, changes: Mapping[str, str], user: User | None) -> None:
    """An empty wording gives a phrase back its usual one."""
    state = open_draft(study)
    phrases = {
        key: text for key, text in {**state.questionnaire.phrases, **changes}.items() if text
    }
    edited = editing.changed(state.questionnaire, phrases=phrases)
    save_edit(study, state, edited, user, "reworded buttons or messages")


@transaction.atomic
def replace_questionnaire(
    *, study: Study, questionnaire: Questionnaire, seen: str, user: User | None
) -> bool:
    """Its questions go into the draft, and its scoring holds at once. Says if that changed."""
    state = open_draft(study, seen)
    scoring = keeping_dropped(questionnaire, state.scoring, state.history.questions)
    edited = questionnaire.with_scoring(scoring)
    return save_edit(study, state, edited, user, "replaced the questionnaire from a file")


@transaction.atomic
def discard_draft(*, study: Study, seen: str, user: User | None) -> None:
    state = open_draft(study, seen)
    if state.current is None:
        raise InputError(_("Nothing has been published yet, so there is nothing to go back to."))
    published = state.current.questionnaire.with_scoring(state.scoring)
    save_edit(study, state, published, user, "discarded the draft")


@transaction.atomic
def undo(*, study: Study, seen: str, user: User | None) -> str:
    """Take back the last edit, with what it did to the scoring. Returns what that edit was."""
    state = open_draft(study, seen)
    if not (edit := last_edit(study, state)):
        raise InputError(_("There is nothing to undo."))
    before = Questionnaire.model_validate(edit.definition | {"scoring": edit.scoring})
    store(study, state, before, user, f"undid: {edit.note}")
    edit.delete()
    return edit.note


@transaction.atomic
def publish(
    *, study: Study, user: User | None, seen: str | None = None, same_meaning: bool = False
) -> Version:
    """Freeze the draft. `same_meaning` vouches that reworded questions may be pooled as before."""
    state = open_draft(study, seen)
    if state.draft is None:
        raise InputError(_("There are no changes to publish."))
    require_settled(study)
    require_pictures(study, state.questionnaire)
    # Checked on every save, but an import may have published a version since.
    state.history.check(state.questionnaire)
    asked_before = state.current.questionnaire.positions.keys() if state.current else set()
    differing = asked_before ^ state.questionnaire.positions.keys()
    altered = [scale for scale in state.scoring.scales if not differing.isdisjoint(scale.items)]
    check_comparable(altered, state.versions, newest_only=True)
    reworded = dict.fromkeys(one.key for one in state.history.rewordings(state.questionnaire))
    if reworded and not same_meaning:
        raise InputError(
            _("Confirm that the new wording of %s means the same, or save each as a new question.")
            % ", ".join(reworded)
        )
    study.draft_edits.only("pk").delete()
    state.draft.published_at = timezone.now()
    state.draft.save(update_fields=["published_at"])
    mark_changed(study.pk)
    detail = f"version {state.draft.number}"
    if reworded:
        detail += f"; confirmed the same meaning for {', '.join(reworded)}"
    audit.record(study=study, user=user, action="publish", detail=detail)
    return state.draft
