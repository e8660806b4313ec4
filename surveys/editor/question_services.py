"""Edits to the draft's questions."""

from collections.abc import Collection, Mapping, Sequence

from django.contrib.auth.models import User
from django.db import transaction

from surveys.core.changes import listed
from surveys.core.editing import arranging, inventories, revising, sectioning
from surveys.core.editing.arranging import Place
from surveys.core.editing.blocks import Block, chosen_blocks, find_block
from surveys.core.editing.converting import converted
from surveys.core.question import Question
from surveys.core.scoring import Scoring
from surveys.core.sections import Section
from surveys.editor.added_twice import refuse_same_blocks
from surveys.editor.drafts import open_draft, require_unchanged, save_edit
from surveys.editor.queries import ready_made, ready_made_in
from surveys.models import Study


@transaction.atomic
def add_blocks(
    *,
    study: Study,
    blocks: Sequence[Block],
    user: User | None,
    place: Place | Section | None = None,
    scoring: Scoring | None = None,
    with_sections: bool = False,
) -> list[Block]:
    """Add to the draft, last by default. Returns them with their keys, renamed where not free.

    A section as `place` is made for them. `with_sections` gives an assignment one per condition.
    """
    state = open_draft(study)
    if not blocks:
        return []
    refuse_same_blocks(study, state, blocks, place)
    edited = state.questionnaire
    edited = converted(edited) if with_sections or isinstance(place, Section) else edited
    if isinstance(place, Section):
        edited, section = sectioning.add_section(edited, place)
        place = Place(section=section.key)
    elif place is None:
        edited, place = arranging.at_the_end(edited)
    edited, added = arranging.add(edited, blocks, state.history, place)
    if with_sections:
        edited = sectioning.add_section_for_each(edited, edited.question(added[0].key))
    edited = edited.with_scoring(scoring) if scoring else edited
    save_edit(study, state, edited, user, f"added {listed([block.key for block in added])}")
    return added


def add_questions(
    *, study: Study, questions: Sequence[Question], user: User | None
) -> list[Question]:
    blocks = [Block(questions=(question,)) for question in questions]
    return [block.first for block in add_blocks(study=study, blocks=blocks, user=user)]


@transaction.atomic
def add_ready_made(*, study: Study, keys: Collection[str], user: User | None) -> None:
    """One that screens out goes first, and the others last. None is added twice."""
    state = open_draft(study)
    edited, added = state.questionnaire, []
    for block in chosen_blocks(ready_made(), set(keys) - ready_made_in(edited)):
        if any(option.screens_out for option in block.first.options):
            edited, place = arranging.at_the_start(edited)
        else:
            edited, place = arranging.at_the_end(edited, Section(key="background"))
        edited, (block,) = arranging.add(edited, [block], state.history, place)
        added.append(block.key)
    save_edit(study, state, edited, user, f"added {listed(added)}")


@transaction.atomic
def add_inventory(*, study: Study, name: str, user: User | None) -> None:
    state = open_draft(study)
    edited = inventories.add_inventory(state.questionnaire, name, state.history)
    save_edit(study, state, edited, user, f"added the inventory {name}")


@transaction.atomic
def revise_block(
    *,
    study: Study,
    key: str,
    block: Block,
    seen: str,
    user: User | None,
    renames: Mapping[str, str] | None = None,
    repeat: bool = False,
) -> None:
    """`repeat` also asks it again at the end, under the same instructions."""
    state = open_draft(study)
    require_unchanged(seen, find_block(state.questionnaire, key).fingerprint)
    edited = revising.revise(state.questionnaire, key, block, state.history, renames)
    note = f"changed {key}" if block.key == key else f"replaced {key} with {block.key}"
    if repeat:
        again = revising.repeat_of(edited, block.key)
        section = sectioning.section_named(edited, edited.question(block.key).section)
        edited, place = arranging.at_the_end(edited, section)
        edited, _added = arranging.add(edited, [again], state.history, place)
        note += ", and repeated it"
    save_edit(study, state, edited, user, note)


@transaction.atomic
def drop_questions(*, study: Study, keys: Collection[str], seen: str, user: User | None) -> int:
    """Returns how many were removed, with rows, boxes and repeats."""
    state = open_draft(study, seen)
    edited = arranging.drop(state.questionnaire, keys)
    gone = [key for key in state.questionnaire.positions if key not in edited.positions]
    save_edit(study, state, edited, user, f"dropped {listed(gone)}")
    return len(gone)


@transaction.atomic
def move_questions(
    *, study: Study, keys: Sequence[str], place: Place | int, user: User | None
) -> None:
    """A number is the one that the first of them is to have."""
    state = open_draft(study)
    if isinstance(place, int):
        place = arranging.place_numbered(state.questionnaire, keys, place)
    edited = arranging.move(state.questionnaire, keys, place)
    save_edit(study, state, edited, user, f"moved {listed(keys)}")


@transaction.atomic
def duplicate_questions(*, study: Study, keys: Sequence[str], user: User | None) -> list[Block]:
    state = open_draft(study)
    edited, copies = arranging.duplicate(state.questionnaire, keys, state.history)
    save_edit(study, state, edited, user, f"duplicated {listed(keys)}")
    return copies


@transaction.atomic
def set_on_questions(
    *, study: Study, keys: Sequence[str], name: str, value: bool, user: User | None
) -> None:
    state = open_draft(study)
    edited = arranging.set_on_blocks(state.questionnaire, keys, name, value)
    note = f"turned {name.replace('_', ' ')} {'on' if value else 'off'} for {listed(keys)}"
    save_edit(study, state, edited, user, note)
