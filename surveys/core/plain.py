"""A questionnaire's wording as charts, tables and labels show it."""

import re

from surveys.core.formatting import as_text
from surveys.core.frozen import unchecked
from surveys.core.piping import fill
from surveys.core.question import Question
from surveys.core.questionnaire import Questionnaire

PICTURE = re.compile(r"!\[([^\[\]]*)\]\([^()]*\)")


def plain_text(text: str, markdown: bool) -> str:
    """On one line, with a picture as its description and a pipe as its key.

    >>> plain_text("Is **{{pet}}** like ![a fox](picture:fox)?", True)
    'Is [pet] like a fox?'
    """
    if not markdown:
        return text
    words = fill(as_text(PICTURE.sub(r"\1", text), markdown), "[{}]".format)
    return " ".join(words.split()) or text


def plainly(questionnaire: Questionnaire) -> Questionnaire:
    """Each question then stands alone: its `text` has its group's wording, and no formatting.

    Its pipes are gone, so pages and orders must be worked out from the published version.
    """
    if not (questionnaire.markdown or questionnaire.groups):
        return questionnaire
    questions = tuple(_plain_question(questionnaire, one) for one in questionnaire.questions)
    groups = tuple(unchecked(group, text="") for group in questionnaire.groups)
    return unchecked(questionnaire, questions=questions, groups=groups, markdown=False)


def _plain_question(questionnaire: Questionnaire, question: Question) -> Question:
    markdown, group = questionnaire.markdown, questionnaire.group_of(question)
    parts = [group.text if group else "", question.text]
    if question.box_for:
        parts[0] = questionnaire.full_text(questionnaire.question(question.box_for.key))
    text = " – ".join(plain_text(part, markdown) for part in parts if part)
    labels = [plain_text(option.label, markdown) for option in question.options]
    options = tuple(
        option if label == option.label else unchecked(option, label=label)
        for option, label in zip(question.options, labels, strict=True)
    )
    return unchecked(question, text=text, options=options)
