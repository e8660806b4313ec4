"""Editing a study's one draft, and publishing it.

Each edit applies to the newest draft under a lock, so edits to different parts all survive.
Where one would overwrite something, `seen` is the fingerprint of what its author was shown.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from surveys.core import editing
from surveys.core.errors import InputError
from surveys.core.keys import key_problem
from surveys.core.questionnaire import Question, Questionnaire
from surveys.core.rescoring import check_comparable, keeping_dropped
from surveys.core.scoring import Scoring
from surveys.editor.queries import DraftState, draft_state, ready_made
from surveys.models import Response, Study, Version
from surveys.studies import audit
from surveys.studies.conversion_notes import require_settled
from surveys.studies.pictures import require_pictures
from surveys.studies.revisions import lock_study, mark_changed
from surveys.studies.scoring import store_scoring


class EditConflict(InputError):
    """Someone else changed the same thing first."""


@transaction.atomic
def add_questions(
    *, study: Study, questions: Sequence[Question], user: User | None, position: int | None = None
) -> list[Question]:
    """Add to the draft, last by default. Returns them with their keys, renamed where not free."""
    state = _open(study)
    edited = editing.add(state.questionnaire, questions, state.history)
    added = list(edited.questions[len(state.questionnaire.questions) :])
    keys = [question.key for question in added]
    if position is not None:
        edited = editing.move(edited, keys, position)
    _save(study, state, edited, user, f"added {', '.join(keys)}")
    return added


@transaction.atomic
def add_ready_made(*, study: Study, keys: Collection[str], user: User | None) -> None:
    for question in ready_made().questions:
        if question.key in keys:
            screens = any(option.screens_out for option in question.options)
            place = 0 if screens else None
            add_questions(study=study, questions=[question], user=user, position=place)


@transaction.atomic
def repeat_question(*, study: Study, key: str, user: User | None) -> None:
    original = editing.find(_open(study).questionnaire, key)
    add_questions(study=study, questions=[editing.repeat_of(original)], user=user)


@transaction.atomic
def revise_question(
    *, study: Study, key: str, question: Question, seen: str, user: User | None
) -> None:
    state = _open(study)
    require_unchanged(seen, editing.fingerprint(editing.find(state.questionnaire, key)))
    detail = f"changed {key}"
    if question.key != key:
        taken = set(editing.taken_keys(state.questionnaire, state.history))
        if problem := key_problem(question.key, taken - ({key} - state.history.questions.keys())):
            raise InputError(problem)
        detail = f"replaced {key} with {question.key}"
    edited = editing.revise(state.questionnaire, key, question, state.history)
    _save(study, state, edited, user, detail)


@transaction.atomic
def drop_questions(*, study: Study, keys: Collection[str], seen: str, user: User | None) -> int:
    """Returns how many were removed, repeats included."""
    state = _open(study, seen)
    edited = editing.drop(state.questionnaire, keys)
    gone = [key for key in state.questionnaire.positions if key not in edited.positions]
    _save(study, state, edited, user, f"dropped {', '.join(gone)}")
    return len(gone)


@transaction.atomic
def move_questions(
    *, study: Study, keys: Collection[str], position: int, user: User | None
) -> None:
    state = _open(study)
    edited = editing.move(state.questionnaire, keys, position)
    _save(study, state, edited, user, f"moved {', '.join(keys)} to place {position + 1}")


@transaction.atomic
def nudge_question(*, study: Study, key: str, step: int, user: User | None) -> None:
    questionnaire = _open(study).questionnaire
    position = questionnaire.positions[editing.find(questionnaire, key).key] + step
    move_questions(study=study, keys=[key], position=position, user=user)


@transaction.atomic
def change_wording(
    *, study: Study, wording: Mapping[str, Any], seen: str, user: User | None
) -> None:
    state = _open(study)
    require_unchanged(seen, editing.fingerprint(state.questionnaire, editing.WORDING))
    fields = {name: wording[name] for name in editing.WORDING if name in wording}
    edited = editing.changed(state.questionnaire, **fields)
    _save(study, state, edited, user, "changed the consent, debrief or layout")


@transaction.atomic
def reword_phrases(*, study: Study, changes: Mapping[str, str], user: User | None) -> None:
    """An empty wording gives a phrase back its usual one."""
    state = _open(study)
    phrases = {
        key: text for key, text in {**state.questionnaire.phrases, **changes}.items() if text
    }
    edited = editing.changed(state.questionnaire, phrases=phrases)
    _save(study, state, edited, user, "reworded buttons or messages")


@transaction.atomic
def replace_questionnaire(
    *, study: Study, questionnaire: Questionnaire, seen: str, user: User | None
) -> bool:
    """Its questions go into the draft, and its scoring holds at once. Says if that changed."""
    state = _open(study, seen)
    scoring = keeping_dropped(questionnaire, state.scoring, state.history.questions)
    edited = questionnaire.with_scoring(scoring)
    return _save(study, state, edited, user, "replaced the questionnaire from a file")


@transaction.atomic
def discard_draft(*, study: Study, seen: str, user: User | None) -> None:
    state = _open(study, seen)
    if state.current is None:
        raise InputError(_("Nothing has been published yet, so there is nothing to go back to."))
    published = state.current.questionnaire.with_scoring(state.scoring)
    _save(study, state, published, user, "discarded the draft")


@transaction.atomic
def publish(
    *, study: Study, user: User | None, seen: str | None = None, same_meaning: bool = False
) -> Version:
    """Freeze the draft. `same_meaning` vouches that reworded questions may be pooled as before."""
    state = _open(study, seen)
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
    state.draft.published_at = timezone.now()
    state.draft.save(update_fields=["published_at"])
    mark_changed(study.pk)
    detail = f"version {state.draft.number}"
    if reworded:
        detail += f"; confirmed the same meaning for {', '.join(reworded)}"
    audit.record(study=study, user=user, action="publish", detail=detail)
    return state.draft


def _open(study: Study, seen: str | None = None) -> DraftState:
    lock_study(study)
    state = draft_state(study)
    if seen is not None:
        require_unchanged(seen, editing.fingerprint(state.questionnaire))
    return state


def require_unchanged(seen: str, now: str) -> None:
    if seen != now:
        raise EditConflict(
            _("Someone else changed this while you had it open, so nothing was saved.")
        )


def _save(
    study: Study, state: DraftState, edited: Questionnaire, user: User | None, detail: str
) -> bool:
    """Store the questions in the draft, and the scoring beside them. Says if that changed."""
    _save_draft(study, state, edited.with_scoring(Scoring()), user, detail)
    return store_scoring(study=study, scoring=edited.scoring, user=user) is not None


def _save_draft(
    study: Study, state: DraftState, edited: Questionnaire, user: User | None, detail: str
) -> None:
    before, current = state.versions[-1], state.current and state.current.questionnaire
    if edited != current:
        edited = editing.settle_inventory(edited, before)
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
    audit.record(study=study, user=user, action="edit", detail=detail)
