"""Adding, dropping, moving and copying blocks."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from surveys.core.editing import changed, taken_keys
from surveys.core.editing.blocks import Block, as_fields, blocks_of, chosen_blocks
from surveys.core.editing.rewiring import Rewiring, require_unused
from surveys.core.errors import InputError
from surveys.core.frozen import unchecked
from surveys.core.history import History
from surveys.core.keys import FreeKeys, key_problem, new_key
from surveys.core.question import Question
from surveys.core.questionnaire import Questionnaire
from surveys.core.scoring import Scoring
from surveys.core.sections import Section


@dataclass(frozen=True)
class Place:
    """Next to the block that holds a key, or else at the end of a section."""

    section: str = ""
    before: str = ""
    after: str = ""


def add(
    questionnaire: Questionnaire, additions: Sequence[Block], history: History, place: Place
) -> tuple[Questionnaire, list[Block]]:
    """Also returns the additions as they were added: under other keys where theirs are taken.

    A question that the study published and then dropped may come back as it was.
    """
    free, added = FreeKeys(taken_keys(questionnaire, history)), []
    present = set(questionnaire.positions)
    for block in additions:
        known, first = history.questions.get(block.key), block.first
        returns = known and (known.text, known.options) == (first.text, first.options)
        staying = {block.key} - present if returns else set()
        renames = {key: free.take(key) for key in _keys_in_order(block) if key not in staying}
        added.append(_renamed(block, Rewiring(questionnaire.markdown, renames)))
        present |= added[-1].keys
    return _with_blocks(questionnaire, blocks_of(questionnaire), added, place), added


def with_questions(questionnaire: Questionnaire, questions: Iterable[Question]) -> Questionnaire:
    """Each takes the place of the one with its key. The others go last, under their own keys."""
    by_key = {question.key: question for question in questions}
    known = [by_key.pop(question.key, question) for question in questionnaire.questions]
    edited = changed(questionnaire, questions=known)
    if not by_key:
        return edited
    edited, place = at_the_end(edited)
    added = [Block(questions=(question,)) for question in by_key.values()]
    return _with_blocks(edited, blocks_of(edited), added, place)


def at_the_end(
    questionnaire: Questionnaire, like: Section | None = None
) -> tuple[Questionnaire, Place]:
    """A place for last questions that puts them under no other's instructions or condition.

    That is the last section if it is `like` the given one, or plain; otherwise a new one is made.
    """
    sections = list(questionnaire.sections)
    if not sections:
        return questionnaire, Place()
    like = like or Section(key="questions")
    end, drawn = last_index(questionnaire), questionnaire.randomised_sections
    shared = {name: getattr(like, name) for name in ("title", "instructions", "show_if")}
    if end:
        last = sections[end - 1]
        is_alike = all(getattr(last, name) == value for name, value in shared.items())
        if is_alike and not (last.ends or last.subset or last.key in drawn):
            return questionnaire, Place(section=last.key)
    key = free_section_key(questionnaire, like.key)
    sections.insert(end, Section(key=key, **shared))
    return changed(questionnaire, sections=sections), Place(section=key)


def at_the_start(questionnaire: Questionnaire) -> tuple[Questionnaire, Place]:
    """A place for a screener, before anything else is asked."""
    if not questionnaire.sections:
        return questionnaire, Place(before=questionnaire.questions[0].key)
    first = Section(key=free_section_key(questionnaire, "screener"))
    return changed(questionnaire, sections=[first, *questionnaire.sections]), Place(first.key)


def last_index(questionnaire: Questionnaire) -> int:
    """Where a last section goes: before any that ends the survey for everyone."""
    sections, drawn = questionnaire.sections, questionnaire.randomised_sections
    ends_all = (one.ends and not one.show_if and one.key not in drawn for one in sections)
    return next((index for index, ends in enumerate(ends_all) if ends), len(sections))


def position_of(questionnaire: Questionnaire, place: Place | None) -> int:
    """How many questions come before this place, or before the end."""
    if place and place.before:
        return questionnaire.positions[place.before]
    if place and place.after:
        last = chosen_blocks(questionnaire, [place.after])[0].questions[-1]
        return questionnaire.positions[last.key] + 1
    stops = {section.key: positions.stop for section, positions in questionnaire.section_runs}
    return stops.get(place.section if place else "", len(questionnaire.questions))


def free_section_key(questionnaire: Questionnaire, wanted: str) -> str:
    taken = [section.key for section in questionnaire.sections]
    return new_key(wanted, taken) if key_problem(wanted, taken) else wanted


def drop(questionnaire: Questionnaire, keys: Collection[str], **changes: Any) -> Questionnaire:
    """Drop questions or groups, with their boxes and repeats. Nothing left may depend on them."""
    gone = set(keys)
    for one in questionnaire.questions:
        if not gone.isdisjoint((one.group, one.repeats, one.box_for and one.box_for.key)):
            gone.add(one.key)
    kept = [question for question in questionnaire.questions if question.key not in gone]
    gone |= questionnaire.groups_by_key.keys() - {question.group for question in kept}
    groups = [group for group in questionnaire.groups if group.key not in gone]
    changes |= {"questions": kept, "groups": groups}
    require_unused(unchecked(questionnaire, **changes), gone)
    return changed(questionnaire, **changes)


def move(questionnaire: Questionnaire, keys: Collection[str], place: Place) -> Questionnaire:
    """Move blocks, in their present order."""
    moving = chosen_blocks(questionnaire, keys)
    moved = {block.key for block in moving}
    others = [block for block in blocks_of(questionnaire) if block.key not in moved]
    return _with_blocks(questionnaire, others, moving, place)


def place_numbered(questionnaire: Questionnaire, keys: Collection[str], number: int) -> Place:
    """Where these blocks must go for the first of them to have this number, counted from 1."""
    blocks = blocks_of(questionnaire)
    others = [block for block in blocks if block.keys.isdisjoint(keys)]
    if not others:
        return Place(section=blocks[0].first.section)
    index = max(number, 1) - 1
    moves_down = index > 0 and any(not block.keys.isdisjoint(keys) for block in blocks[:index])
    if moves_down or index >= len(others):
        return Place(after=others[min(index, len(others)) - 1].key)
    return Place(before=others[index].key)


def duplicate(
    questionnaire: Questionnaire,
    keys: Collection[str],
    history: History,
    place: Place | None = None,
) -> tuple[Questionnaire, list[Block]]:
    """Copy blocks, by default to just after the last. The copies refer to each other.

    A copy is read as its original is, but joins no scale.
    """
    originals = chosen_blocks(questionnaire, keys)
    if not originals:
        return questionnaire, []
    free = FreeKeys(taken_keys(questionnaire, history))
    renames = {key: free.take(key) for block in originals for key in _keys_in_order(block)}
    copies = [_renamed(block, Rewiring(questionnaire.markdown, renames)) for block in originals]
    place = place or Place(after=originals[-1].key)
    edited = _with_blocks(questionnaire, blocks_of(questionnaire), copies, place)
    return edited.with_scoring(_with_copies(questionnaire.scoring, renames)), copies


def set_on_blocks(
    questionnaire: Questionnaire, keys: Collection[str], name: str, value: bool
) -> Questionnaire:
    """Turn `required` or `page_break` on or off."""
    targets = {
        question.key
        for block in chosen_blocks(questionnaire, keys)
        for question in ([block.first] if name == "page_break" else block.rows)
        if question.on_page
    }
    questions = [
        one.replace(**{name: value}) if one.key in targets else one
        for one in questionnaire.questions
    ]
    return changed(questionnaire, questions=questions)


def _with_copies(scoring: Scoring, renames: dict[str, str]) -> Scoring:
    purposes = {item: scale.purpose for item, scale in scoring.first_scales().items()}
    copies = {
        copy: variable.replace(purpose=purposes.get(key, variable.purpose))
        for key, copy in renames.items()
        if (variable := scoring.variables.get(key))
    }
    return changed(scoring, variables=scoring.variables | copies)


def _keys_in_order(block: Block) -> list[str]:
    return list(dict.fromkeys([block.key, *(question.key for question in block.questions)]))


def _renamed(block: Block, wiring: Rewiring) -> Block:
    keys = wiring.keys
    if all(old == new for old, new in keys.items()):
        return block
    group = block.group and wiring.applied(block.group).replace(key=keys[block.group.key])
    questions = [
        wiring.applied(one).replace(key=keys.get(one.key, one.key), group=keys.get(one.group, ""))
        for one in block.questions
    ]
    return Block(questions=tuple(questions), group=group)


def _with_blocks(
    questionnaire: Questionnaire, others: list[Block], placed: Sequence[Block], place: Place
) -> Questionnaire:
    order = {section.key: index for index, section in enumerate(questionnaire.sections)} or {"": 0}
    if neighbour := place.before or place.after:
        index = next((n for n, block in enumerate(others) if neighbour in block.keys), None)
        if index is None:
            raise InputError(f"The question {neighbour!r} is no longer in the questionnaire.")
        section, index = others[index].first.section, index + (not place.before)
    elif (section := place.section) in order:
        index = sum(order[block.first.section] <= order[section] for block in others)
    else:
        raise InputError("That section is no longer in the questionnaire.")
    blocks = [*others[:index], *(block.within(section) for block in placed), *others[index:]]
    return changed(questionnaire, **as_fields(blocks))
