"""Which questions anyone can reach, found by searching for answers that lead there.

The search errs on one side only: what it cannot decide counts as reachable.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import pairwise

from surveys.core.codes import UNANSWERED, written
from surveys.core.conditions import Answer, Condition, Operator, number_or_nan
from surveys.core.editing.rewiring import conditions_of
from surveys.core.flow import NOT_SHOWN
from surveys.core.kinds import Kind, Storage
from surveys.core.piping import piped_keys
from surveys.core.question import TICKED, Question
from surveys.core.questionnaire import Questionnaire
from surveys.core.sections import Section

MOST_STEPS = 2000
MOST_KEYS = 200
Answers = dict[str, Answer]


class Reach:
    def __init__(self, questionnaire: Questionnaire) -> None:
        self.questionnaire = questionnaire
        self._drawn = questionnaire.randomised_sections
        self._sections = {section.key: section for section, _ in questionnaire.section_runs}
        self._compared: dict[str, set[str]] = defaultdict(set)
        for part in questionnaire.parts:
            for leaf in (leaf for one in conditions_of(part) for leaf in one.leaves()):
                self._compared[leaf.key].add(leaf.value)
        # What must hold for each section to be shown. None if an earlier one ends for everyone.
        self._entries: dict[str, tuple[Condition, ...] | None] = {}
        going_on: tuple[Condition, ...] | None = ()
        for section, positions in questionnaire.section_runs:
            own = (section.show_if,) if section.show_if else ()
            self._entries[section.key] = None if going_on is None else (*going_on, *own)
            if going_on is None or section.key in self._drawn:
                continue
            if section.ends:
                going_on = (*going_on, _negated(section.show_if)) if section.show_if else None
            if going_on is not None:
                going_on += tuple(_not_screened_out(questionnaire.questions[p] for p in positions))
        self._solve = cache(self._search)

    def way_to_section(self, section: Section) -> Answers | None:
        """Answers with which it is shown, or None if there are none."""
        entry = self._entries[section.key]
        return None if entry is None else self._solve(entry)

    def way_to(self, question: Question, *further: Condition) -> Answers | None:
        entry = self._entries[question.section or "all"]
        return None if entry is None else self._solve((*entry, *self._own(question), *further))

    def _own(self, question: Question) -> list[Condition]:
        group = self.questionnaire.group_of(question)
        conditions = (group.show_if if group else None, question.show_if, question.box_for)
        return [condition for condition in conditions if condition]

    def _gates(self, question: Question) -> list[Condition]:
        section = self._sections[question.section or "all"]
        return [*([section.show_if] if section.show_if else []), *self._own(question)]

    def _search(self, wanted: tuple[Condition, ...]) -> Answers | None:
        rules, keys = list(wanted), {}
        for rule in rules:
            for key in (leaf.key for leaf in rule.leaves() if self._is_decidable(leaf)):
                if key not in keys:
                    keys[key] = self.questionnaire.question(key)
                    rules += self._rules_for(keys[key])
        if len(keys) > MOST_KEYS:
            return {}
        steps = iter(range(MOST_STEPS))
        # The latest first, since a contradiction is most often in the question's own condition.
        order = sorted(keys.values(), key=lambda one: -self.questionnaire.positions[one.key])

        def extend(given: Answers) -> Answers | None:
            if next(steps, None) is None:
                return given
            if any(self._holds(rule, given) is False for rule in rules):
                return None
            if len(given) == len(order):
                return given
            question = order[len(given)]
            tries = (extend(given | {question.key: one}) for one in self._answers_to(question))
            return next((found for found in tries if found is not None), None)

        return extend({})

    def _rules_for(self, question: Question) -> Iterator[Condition]:
        """It is shown only if its conditions hold, and an option is taken only if its own does."""
        shown = Condition(key=question.key, operator=Operator.SHOWN)
        yield from (_implies(shown, gate) for gate in self._gates(question))
        for option in question.options:
            if option.when:
                yield _implies(Condition(key=question.key, codes=(option.code,)), option.when)

    def _answers_to(self, question: Question) -> Iterator[Answer]:
        """One of each class of answers that the questionnaire's conditions can tell apart."""
        if question.storage is Storage.NUMBER:
            yield from (Answer(True, text=written(n)) for n in self._numbers_for(question))
        elif question.storage is Storage.TEXT:
            texts = [
                *sorted(self._compared[question.key]),
                *map(written, self._numbers_for(question)),
            ]
            yield from (Answer(True, text=text) for text in (*texts, "…") if text)
        for option in question.options:
            is_tick = question.kind is Kind.TICK
            text = question.text * (option.code == TICKED) if is_tick else option.label
            yield Answer(True, option.code, text)
        is_certain = question.kind is Kind.ASSIGNMENT or (
            question.required and question.kind in (Kind.CHOICE, Kind.NUMBER, Kind.SLIDER)
        )
        if not is_certain:
            yield Answer(True, UNANSWERED)
        section = self._sections[question.section or "all"]
        is_withheld = any(option.when for option in question.options)
        if self._gates(question) or section.subset or section.key in self._drawn or is_withheld:
            yield NOT_SHOWN

    def _numbers_for(self, question: Question) -> list[float]:
        low = -math.inf if question.minimum is None else question.minimum
        high = math.inf if question.maximum is None else question.maximum
        marks = sorted(
            {*filter(math.isfinite, (*map(number_or_nan, self._compared[question.key]), low, high))}
        )
        marks = marks or [0.0]
        between = [(one + other) / 2 for one, other in pairwise(marks)]
        beside = [mark + step for mark in marks for step in (1, -1)]
        return [
            number for number in dict.fromkeys((*marks, *beside, *between)) if low <= number <= high
        ]

    def _is_decidable(self, leaf: Condition) -> bool:
        if leaf.key not in self.questionnaire.positions or piped_keys(leaf.value):
            return False
        if leaf.operator in (Operator.CHOSE, Operator.ANSWERED, Operator.SHOWN):
            return True
        # What a label says after formatting and piping is not known here.
        has_options = self.questionnaire.question(leaf.key).storage is Storage.CODE
        return leaf.operator is not Operator.CONTAINS and not has_options

    def _holds(self, condition: Condition, given: Mapping[str, Answer]) -> bool | None:
        """None while it could go either way."""
        if not condition.parts:
            is_known = condition.key in given and self._is_decidable(condition)
            return condition.holds(given.__getitem__) if is_known else None
        results = [self._holds(part, given) for part in condition.parts]
        deciding = condition.operator is Operator.ANY
        if deciding in results:
            return deciding != condition.negated
        return None if None in results else deciding == condition.negated


def _negated(condition: Condition) -> Condition:
    return condition.replace(negated=not condition.negated)


def _implies(cause: Condition, effect: Condition) -> Condition:
    return Condition(operator=Operator.ANY, parts=(_negated(cause), effect))


def _not_screened_out(questions: Iterable[Question]) -> Iterator[Condition]:
    for question in questions:
        if codes := tuple(option.code for option in question.options if option.screens_out):
            yield Condition(key=question.key, codes=codes, negated=True)
