"""Refusing to add again what the last edit added.

After Back, a browser fills in a fresh page as it was sent, which `sent_forms` cannot recognise.
"""

from collections.abc import Sequence

from django.utils.translation import gettext as _

from surveys.core.changes import listed
from surveys.core.editing.arranging import Place
from surveys.core.editing.blocks import Block, blocks_of, find_block
from surveys.core.editing.sectioning import find_section
from surveys.core.errors import InputError
from surveys.core.questionnaire import Questionnaire
from surveys.core.sections import Section
from surveys.editor.queries import DraftState, last_edit
from surveys.models import Study


def refuse_same_blocks(
    study: Study, state: DraftState, blocks: Sequence[Block], place: Place | Section | None
) -> None:
    questionnaire = state.questionnaire
    keys = _last_added(study, state, "questions")
    added = [block for block in blocks_of(questionnaire) if block.first.key in keys]
    are_alike = list(map(_as_asked, added)) == list(map(_as_asked, blocks))
    if are_alike and _is_at(questionnaire, added[0], place):
        _refuse([block.key for block in added])


def refuse_same_section(study: Study, state: DraftState, section: Section) -> None:
    """Blank sections may follow each other."""
    keys = _last_added(study, state, "sections") if section != Section(key=section.key) else ()
    for key in keys:
        if find_section(state.questionnaire, key) == section.replace(key=key):
            _refuse([key])


def _last_added(study: Study, state: DraftState, parts: str) -> set[str]:
    if not (edit := last_edit(study, state)):
        return set()
    before = {part["key"] for part in edit.definition.get(parts, ())}
    return {part.key for part in getattr(state.questionnaire, parts)} - before


def _as_asked(block: Block) -> object:
    rows = [(row.kind, row.text, list(row.labels.values())) for row in block.rows]
    return block.head.text, block.head.show_if, rows


def _is_at(questionnaire: Questionnaire, block: Block, place: Place | Section | None) -> bool:
    """The same question in another section is a new one."""
    section = block.first.section
    if isinstance(place, Section):
        return bool(section) and find_section(questionnaire, section) == place.replace(key=section)
    if place and place.after:
        return find_block(questionnaire, place.after).first.section == section
    return place is None or place.section == section


def _refuse(keys: Sequence[str]) -> None:
    raise InputError(
        _("This has just been added, as %s. To have it twice, duplicate it in the outline.")
        % listed(keys)
    )
