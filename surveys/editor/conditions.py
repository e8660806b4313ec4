"""Conditions in a form: always sent as typed text, which the page's builder reads and writes."""

import json
from functools import cached_property
from typing import Any

from pydantic import ValidationError

from surveys.core.conditions import Condition
from surveys.core.describing import VERBS
from surveys.core.errors import InputError
from surveys.core.expressions import read_condition, write_condition, write_key
from surveys.core.formatting import as_text
from surveys.core.frozen import explain
from surveys.core.kinds import Kind, Storage
from surveys.core.labels import shorten
from surveys.core.question import Question
from surveys.core.questionnaire import Questionnaire

# Stands for the question in the form, whose key may be changing or not yet made.
THIS = "this answer"


class Conditions:
    """Those that may stand after the first `position` questions.

    They name options by label, so a stale page cannot mean another option by an old code.
    """

    def __init__(self, questionnaire: Questionnaire, position: int, own: Question | None) -> None:
        self.questionnaire, self.own = questionnaire, own
        self.earlier = {one.key: one for one in questionnaire.questions[:position]}
        self.known = self.earlier | ({THIS: own} if own else {})

    def write(self, condition: Condition | None) -> str:
        if condition and self.own:
            condition = about(condition, self.own.key, THIS)
        return write_condition(condition, self.known) if condition else ""

    def read(
        self, text: str, old: Condition | None = None, own: Question | None = None
    ) -> Condition | None:
        """`old` if the text still says that. `own` is the question that THIS stands for."""
        if text == self.write(old):
            return old
        if not text:
            return None
        condition = _parsed(text, self.earlier | ({THIS: own} if own else {}))
        return about(condition, THIS, own.key) if own else condition

    def tree(self, text: str) -> str:
        """For the builder. Empty if the text is no condition, which is then shown as typed."""
        try:
            return json.dumps(_parsed(text, self.known).as_stored()) if text else ""
        except InputError:
            return ""

    @cached_property
    def for_builder(self) -> dict[str, Any]:
        subjects = []
        for key, question in self.earlier.items():
            group = self.questionnaire.group_of(question)
            if group and self.questionnaire.rows[group.key][0] is question:
                subjects.append(self._subject(group.key, group.text, "group"))
            subjects.append(self._question(key, question))
        own = self._question(THIS, self.own) if self.own else self._subject(THIS, "", "number")
        verbs = {operator.value: words for operator, words in VERBS.items()}
        return {"subjects": subjects, "own": own | {"name": THIS}, "verbs": verbs}

    def _question(self, key: str, question: Question) -> dict[str, Any]:
        sort = "tick" if question.kind is Kind.TICK else question.storage.name.lower()
        subject = self._subject(key, question.text, sort)
        if question.storage in (Storage.CODE, Storage.NUMBER):
            subject["options"] = [(one.code, one.label) for one in question.asked_options]
        return subject

    def _subject(self, key: str, text: str, sort: str) -> dict[str, Any]:
        wording = shorten(as_text(text, self.questionnaire.markdown), 60)
        return {"key": key, "typed": write_key(key), "name": f"{key}: {wording}", "sort": sort}


def about(condition: Condition, old_key: str, new_key: str) -> Condition:
    return condition.with_leaves(
        lambda leaf: leaf.replace(key=new_key) if leaf.key == old_key else leaf
    )


def _parsed(text: str, questions: dict[str, Question]) -> Condition:
    try:
        return read_condition(text, questions)
    except ValidationError as error:
        raise InputError(explain(error)) from None
