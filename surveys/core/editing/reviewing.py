"""Likely mistakes in a valid questionnaire, for its owner to see before publishing."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import isnan

from surveys.core.conditions import ORDERINGS, number_or_nan
from surveys.core.editing.blocks import blocks_of
from surveys.core.editing.reach import Reach
from surveys.core.editing.rewiring import conditions_of, keys_named_by
from surveys.core.kinds import Kind
from surveys.core.piping import piped_keys
from surveys.core.questionnaire import Questionnaire
from surveys.core.sections import Section
from surveys.core.shuffling import shuffle_tree


@dataclass(frozen=True)
class Finding:
    """It concerns the question or the section with this key, or else the consent and debrief."""

    problem: str
    question: str = ""
    section: str = ""


def findings(questionnaire: Questionnaire) -> list[Finding]:
    checks = (_unreachable, _broken_references, _idle_parts)
    return [finding for check in checks for finding in check(questionnaire)]


def _unreachable(questionnaire: Questionnaire) -> Iterator[Finding]:
    reach = Reach(questionnaire)
    why = "No answers meet its condition, or everyone who could meet it has ended before."
    shut = {one.key for one in questionnaire.sections if reach.way_to_section(one) is None}
    for section in questionnaire.sections:
        if section.key in shut:
            yield Finding(f"Nobody can reach this section. {why}", section=section.key)
    for block in blocks_of(questionnaire):
        if block.first.section in shut:
            continue
        lost = [row.key for row in block.rows if reach.way_to(row) is None]
        for key in [block.key] if len(lost) == len(block.rows) else lost:
            yield Finding(f"Nobody can reach this question. {why}", key)
        for row in (row for row in block.rows if row.key not in lost):
            for option in row.options:
                if option.when and reach.way_to(row, option.when) is None:
                    yield Finding(f"Nobody can get the option “{option.label}”.", row.key)
            if row.valid_if and row.required and reach.way_to(row, row.valid_if) is None:
                yield Finding("No answer passes its check, so nobody can go on.", row.key)


def _broken_references(questionnaire: Questionnaire) -> Iterator[Finding]:
    known = questionnaire.positions.keys() | questionnaire.groups_by_key.keys()
    if questionnaire.markdown:
        for key in sorted(piped_keys(questionnaire.consent)):
            yield Finding(f"The consent pipes in {key!r}, but comes before any answer.")
        for key in sorted(piped_keys(questionnaire.debrief) - known):
            yield Finding(f"The debrief pipes in {key!r}, but no question has that key.")
    sections = {one.key: one.section for one in questionnaire.questions}
    sections |= {key: rows[0].section for key, rows in questionnaire.rows.items()}
    arms = [
        {section: index for index, arm in enumerate(randomiser.arms) for section in arm}
        for randomiser in questionnaire.randomisers
    ]
    for part in questionnaire.parts:
        is_section = isinstance(part, Section)
        place = {"section" if is_section else "question": part.key}
        own = part.key if is_section else sections[part.key]
        for key in sorted(keys_named_by(part, markdown=questionnaire.markdown)):
            if key not in known:
                yield Finding(f"It pipes in {key!r}, but no question has that key.", **place)
            elif any(own in arm and arm.get(sections[key], arm[own]) != arm[own] for arm in arms):
                problem = f"It depends on {key!r}, which a randomiser shows later to some people."
                yield Finding(problem, **place)
        for leaf in (leaf for condition in conditions_of(part) for leaf in condition.leaves()):
            is_fixed = leaf.operator in ORDERINGS and not piped_keys(leaf.value)
            if is_fixed and isnan(number_or_nan(leaf.value)):
                problem = f"It compares {leaf.key!r} with “{leaf.value}”, which is not a number."
                yield Finding(problem, **place)
            is_compared = leaf.operator in ORDERINGS and leaf.key in questionnaire.positions
            if is_compared and (words := questionnaire.question(leaf.key).word_labels):
                problem = f"It compares {leaf.key!r} as a number, but “{words[0]}” is not one."
                yield Finding(problem, **place)


def _idle_parts(questionnaire: Questionnaire) -> Iterator[Finding]:
    if not questionnaire.consent.strip():
        yield Finding("The consent text is empty.")
    for node, _ in shuffle_tree(questionnaire).sections():
        section = node.section
        assert section is not None
        if not node.positions and not section.ends:
            yield Finding("It has no questions, so it is never shown.", section=section.key)
        elif section.subset and section.subset >= len(node.salts):
            yield Finding(
                "Its subset holds all the questions that it shuffles.", section=section.key
            )
    for question in questionnaire.questions:
        if question.kind is Kind.ASSIGNMENT and question.key not in questionnaire.deciding_keys:
            texts = (t for s in questionnaire.sections for t in (s.title, s.instructions))
            if question.key not in piped_keys(*texts):
                problem = "Nothing depends on this assignment, so its conditions see the same."
                yield Finding(problem, question.key)
