"""Telling the owner how a question will be read, wherever that was guessed."""

from collections.abc import Iterator

from surveys.core.codes import written
from surveys.core.labels import shorten
from surveys.core.plain import plain_text
from surveys.core.qualtrics.asking import Asking
from surveys.core.question import Question, Role
from surveys.core.questionnaire import as_read
from surveys.core.scoring import AS_ASKED

ROLES_IN_WORDS = {
    Role.ITEM: "Its rows are taken as predictors.",
    Role.DEMOGRAPHIC: "It is taken as background, which verdicts allow for.",
    Role.RECORD: "It is stored, but not analysed.",
}


def report_guesses(asking: Asking) -> None:
    read = (as_read(one, asking.variables.get(one.key, AS_ASKED)) for one in asking.questions)
    if said := dict.fromkeys(sentence for question in read for sentence in _guesses(question)):
        asking.entry.guess(" ".join(said))


def _guesses(question: Question) -> Iterator[str]:
    def quoted(code: int) -> str:
        return f"“{shorten(plain_text(question.labels[code], markdown=True))}”"

    if question.role in ROLES_IN_WORDS:
        yield ROLES_IN_WORDS[question.role]
    if question.ordered and question.points:
        steps = [f"{written(points)} ({quoted(code)})" for code, points in question.points.items()]
        yield f"Its options run from {steps[0]} to {steps[-1]}."
    yield from (
        f"{quoted(one.code)} counts as no answer." for one in question.options if one.declines
    )
