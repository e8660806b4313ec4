"""Giving a questionnaire sections and Markdown, so that its pages and look stay as they were."""

from itertools import groupby

from surveys.core.editing import changed
from surveys.core.editing.blocks import as_fields, blocks_of
from surveys.core.editing.rewiring import rewritten
from surveys.core.formatting import as_markdown
from surveys.core.frozen import unchecked
from surveys.core.keys import FreeKeys
from surveys.core.kinds import Kind
from surveys.core.paging import page_kind
from surveys.core.question import Question, Role
from surveys.core.questionnaire import Questionnaire
from surveys.core.sections import Section

SECTION_KEYS: dict[str, str] = {
    "statement": "statements",
    "choice": "questions",
    Role.DEMOGRAPHIC: "background",
    Role.TEXT: "writing",
}


def converted(questionnaire: Questionnaire) -> Questionnaire:
    if not questionnaire.sections:
        questionnaire = _with_sections(questionnaire)
    return questionnaire if questionnaire.markdown else _with_markdown(questionnaire)


def _with_sections(questionnaire: Questionnaire) -> Questionnaire:
    """Each run of like questions had pages of its own, and so becomes a section."""
    sections, blocks, free = [], [], FreeKeys(())
    for kind, run in groupby(blocks_of(questionnaire), lambda block: page_kind(block.first)):
        members = list(run)
        section = Section(
            key=free.take(SECTION_KEYS[kind]),
            instructions=questionnaire.item_instructions if kind == "statement" else "",
            shuffle=questionnaire.shuffle_items and any(b.first.role is Role.ITEM for b in members),
        )
        sections.append(section)
        for block in members:
            # Only items were shuffled.
            if section.shuffle and block.first.role is not Role.ITEM and not block.group:
                pinned = unchecked(block.first, pinned=True)
                block = unchecked(block, questions=(pinned, *block.questions[1:]))
            blocks.append(block.within(section.key))
    settings = {"sections": sections, "item_instructions": "", "shuffle_items": False}
    return changed(questionnaire, **settings, **as_fields(blocks))


def _with_markdown(questionnaire: Questionnaire) -> Questionnaire:
    def escaped(text: str, is_phrase: bool) -> str:
        return as_markdown(text, inline=is_phrase)

    def question(old: Question) -> Question:
        new = rewritten(old, escaped)
        return new.replace(text=as_markdown(old.text)) if old.kind is Kind.DISPLAY else new

    return changed(
        rewritten(questionnaire, escaped),
        markdown=True,
        sections=[rewritten(section, escaped) for section in questionnaire.sections],
        groups=[rewritten(group, escaped) for group in questionnaire.groups],
        questions=[question(one) for one in questionnaire.questions],
    )
