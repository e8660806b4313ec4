"""Many questions from pasted text."""

import re
from collections.abc import Sequence

from surveys.core.editing import built
from surveys.core.editing.blocks import Block
from surveys.core.errors import InputError
from surveys.core.frozen import first_repeated
from surveys.core.keys import FreeKeys, new_key
from surveys.core.kinds import Kind
from surveys.core.question import Option, Question
from surveys.core.questionnaire import MAX_QUESTIONS
from surveys.core.scale_text import NUMBERING, read_items
from surveys.core.steps import declines, is_off_scale

LETTERING = re.compile(r"\A(?:[-–•*○◯☐]|\(?[a-z][.)])\s+")


def read_options(labels: Sequence[str], *, ordered: bool) -> list[Option]:
    if label := first_repeated(labels):
        raise InputError(f"Two options have the label “{label}”.")
    return [
        built(Option, code=code, label=label, declines=is_no_answer(labels, code - 1, ordered))
        for code, label in enumerate(labels, start=1)
    ]


def is_no_answer(labels: Sequence[str], index: int, is_rating: bool) -> bool:
    """Whether a new option's label says so. Inside a scale, "Don't know" may be its middle."""
    sides = (labels[: index + 1], labels[index:])
    at_an_end = (all(is_off_scale(one, labels) for one in side) for side in sides)
    return declines(labels[index]) or (is_rating and any(at_an_end))


def statements(text: str, labels: Sequence[str]) -> list[Block]:
    """One rating on each line, all with the same options."""
    options, items, free = read_options(labels, ordered=True), read_items(text), FreeKeys(())
    if any(items.values()):
        raise InputError(
            "A line is marked as reversed, which only a scale can score. Use “Add a scale”."
        )
    keys = (free.take(new_key(wording, ())) for wording in items)
    return [
        Block(questions=(built(Question, key=key, text=wording, options=options, ordered=True),))
        for key, wording in zip(keys, items, strict=True)
    ]


def questions_with_options(text: str) -> list[Block]:
    """Each paragraph is a question and its options, one on each line. One alone asks for a text.

    >>> [block.first.labels for block in questions_with_options("1. Pet?\\na) Cat\\n\\nName?")]
    [{1: 'Cat'}, {}]
    """
    lines = "\n".join(line.strip() for line in text.strip().splitlines())
    paragraphs = re.split(r"\n{2,}", lines)
    if len(paragraphs) > MAX_QUESTIONS:
        raise InputError(f"A questionnaire can have {MAX_QUESTIONS:,} questions.")
    blocks, free = [], FreeKeys(())
    for paragraph in paragraphs:
        wording, *labels = paragraph.split("\n")
        wording = NUMBERING.sub("", wording) or wording
        if all(map(LETTERING.match, labels)):
            labels = [LETTERING.sub("", label) for label in labels]
        question = built(
            Question,
            key=free.take(new_key(wording, ())),
            text=wording,
            kind=Kind.CHOICE if labels else Kind.SHORT_TEXT,
            options=read_options(labels, ordered=False),
        )
        blocks.append(Block(questions=(question,)))
    return blocks
