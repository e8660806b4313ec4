"""Edits to the draft's sections and randomisers."""

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _

from surveys.core.editing import fingerprint, sectioning
from surveys.core.editing.converting import converted
from surveys.core.errors import InputError
from surveys.core.sections import Randomiser, Section
from surveys.editor.added_twice import refuse_same_section
from surveys.editor.drafts import open_draft, require_unchanged, save_edit
from surveys.models import Study

# What a randomiser's form shows.
ORDER = ("sections", "randomisers")


@transaction.atomic
def add_section(*, study: Study, section: Section, after: str, user: User | None) -> Section:
    """Returns it with its key, renamed if that was not free."""
    state = open_draft(study)
    refuse_same_section(study, state, section)
    edited, section = sectioning.add_section(converted(state.questionnaire), section, after)
    save_edit(study, state, edited, user, f"added the section {section.key}")
    return section


@transaction.atomic
def revise_section(
    *, study: Study, key: str, section: Section, seen: str, user: User | None
) -> None:
    state = open_draft(study)
    require_unchanged(seen, fingerprint(sectioning.find_section(state.questionnaire, key)))
    edited = sectioning.revise_section(state.questionnaire, key, section)
    save_edit(study, state, edited, user, f"changed the section {key}")


@transaction.atomic
def drop_section(*, study: Study, key: str, seen: str, user: User | None) -> None:
    state = open_draft(study, seen)
    edited = sectioning.drop_section(state.questionnaire, key)
    save_edit(study, state, edited, user, f"dropped the section {key}")


@transaction.atomic
def duplicate_section(*, study: Study, key: str, user: User | None) -> Section:
    state = open_draft(study)
    edited, copy = sectioning.duplicate_section(state.questionnaire, key, state.history)
    save_edit(study, state, edited, user, f"duplicated the section {key}")
    return copy


@transaction.atomic
def move_section(*, study: Study, key: str, before: str, user: User | None) -> None:
    state = open_draft(study)
    edited = sectioning.move_section(state.questionnaire, key, before)
    save_edit(study, state, edited, user, f"moved the section {key}")


@transaction.atomic
def set_randomiser(
    *, study: Study, key: str | None, randomiser: Randomiser | None, seen: str, user: User | None
) -> None:
    """Add one if `key` is None, and remove one if `randomiser` is."""
    state = open_draft(study)
    require_unchanged(seen, fingerprint(state.questionnaire, ORDER))
    if not (name := randomiser.key if randomiser else key):
        raise InputError(_("That randomiser is no longer in the questionnaire."))
    edited = sectioning.set_randomiser(state.questionnaire, key, randomiser)
    verb = "added" if key is None else "changed" if randomiser else "removed"
    save_edit(study, state, edited, user, f"{verb} the randomiser {name}")
