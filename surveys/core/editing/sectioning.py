"""Edits to sections and their randomisers."""

from surveys.core.conditions import Condition
from surveys.core.editing import arranging, changed
from surveys.core.errors import InputError
from surveys.core.frozen import unchecked
from surveys.core.history import History
from surveys.core.question import Question
from surveys.core.questionnaire import Questionnaire
from surveys.core.sections import Randomiser, Section


def section_named(questionnaire: Questionnaire, key: str) -> Section | None:
    return next((section for section in questionnaire.sections if section.key == key), None)


def find_section(questionnaire: Questionnaire, key: str) -> Section:
    if section := section_named(questionnaire, key):
        return section
    raise InputError("That section is no longer in the questionnaire.")


def add_section(
    questionnaire: Questionnaire, section: Section, after: str = ""
) -> tuple[Questionnaire, Section]:
    """Last, or after a section and any randomiser around it. Its key changes if it is taken."""
    section = section.replace(key=arranging.free_section_key(questionnaire, section.key))
    sections = list(questionnaire.sections)
    sections.insert(index_for(questionnaire, after), section)
    return changed(questionnaire, sections=sections), section


def index_for(questionnaire: Questionnaire, key: str) -> int:
    """Where a section goes that is added after this one."""
    keys = [section.key for section in questionnaire.sections]
    if key not in keys:
        return arranging.last_index(questionnaire)
    around = [one.sections[-1] for one in questionnaire.randomisers if key in one.sections]
    return max(map(keys.index, [key, *around])) + 1


def add_section_for_each(questionnaire: Questionnaire, assignment: Question) -> Questionnaire:
    """After the assignment's section, one for each of its conditions, shown only in that one."""
    after = assignment.section
    for option in assignment.options:
        only_then = Condition(key=assignment.key, codes=(option.code,))
        section = Section(key=f"{assignment.key} {option.label[:40]}", show_if=only_then)
        questionnaire, section = add_section(questionnaire, section, after)
        after = section.key
    return questionnaire


def revise_section(questionnaire: Questionnaire, key: str, revised: Section) -> Questionnaire:
    old = find_section(questionnaire, key)
    questions = [
        unchecked(question, section=revised.key) if question.section == key else question
        for question in questionnaire.questions
    ]
    randomisers = [
        one.replace(arms=[[revised.key if k == key else k for k in arm] for arm in one.arms])
        for one in questionnaire.randomisers
    ]
    sections = [revised if section is old else section for section in questionnaire.sections]
    return changed(questionnaire, sections=sections, randomisers=randomisers, questions=questions)


def drop_section(questionnaire: Questionnaire, key: str) -> Questionnaire:
    """With its questions. A randomiser that is left with one arm goes too."""
    old, randomisers = find_section(questionnaire, key), []
    for randomiser in questionnaire.randomisers:
        arms = [rest for arm in randomiser.arms if (rest := [one for one in arm if one != key])]
        randomisers += [randomiser.replace(arms=arms)] if len(arms) > 1 else []
    return arranging.drop(
        questionnaire,
        _keys_within(questionnaire, key),
        sections=[section for section in questionnaire.sections if section is not old],
        randomisers=randomisers,
    )


def duplicate_section(
    questionnaire: Questionnaire, key: str, history: History
) -> tuple[Questionnaire, Section]:
    """The copy's closing text goes on piping from the original's questions."""
    edited, copy = add_section(questionnaire, find_section(questionnaire, key), after=key)
    place = arranging.Place(section=copy.key)
    return arranging.duplicate(edited, _keys_within(questionnaire, key), history, place)[0], copy


def move_section(questionnaire: Questionnaire, key: str, before: str) -> Questionnaire:
    """With its questions. Without `before`, it goes last."""
    if before == key:
        return questionnaire
    moving = find_section(questionnaire, key)
    sections = [section for section in questionnaire.sections if section is not moving]
    index = sections.index(find_section(questionnaire, before)) if before else len(sections)
    sections.insert(index, moving)
    order = {section.key: index for index, section in enumerate(sections)}
    return changed(
        questionnaire,
        sections=sections,
        randomisers=[_in_order(randomiser, order) for randomiser in questionnaire.randomisers],
        questions=sorted(questionnaire.questions, key=lambda question: order[question.section]),
    )


def set_randomiser(
    questionnaire: Questionnaire, key: str | None, revised: Randomiser | None
) -> Questionnaire:
    """Add one if `key` is None, and remove one if `revised` is."""
    randomisers = [revised if one.key == key else one for one in questionnaire.randomisers]
    added = [revised] if key is None else []
    return changed(questionnaire, randomisers=[one for one in (*randomisers, *added) if one])


def _keys_within(questionnaire: Questionnaire, section: str) -> list[str]:
    return [question.key for question in questionnaire.questions if question.section == section]


def _in_order(randomiser: Randomiser, order: dict[str, int]) -> Randomiser:
    arms = [sorted(arm, key=order.__getitem__) for arm in randomiser.arms]
    arms.sort(key=lambda arm: order[arm[0]])
    places = [order[key] for arm in arms for key in arm]
    if places != list(range(places[0], places[0] + len(places))):
        raise InputError(
            f"The sections of the randomiser {randomiser.key!r} must stay together. "
            "Change the randomiser first."
        )
    return randomiser.replace(arms=arms)
