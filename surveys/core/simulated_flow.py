"""Taking a simulated person through the flow, and amending what a survey page would refuse."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from random import Random

import numpy as np

from surveys.core.balancing import least_filled
from surveys.core.codes import UNANSWERED, number_at, with_answers, with_numbers
from surveys.core.conditions import Condition
from surveys.core.flow import Flow
from surveys.core.kinds import Kind, Storage
from surveys.core.piping import fill
from surveys.core.question import TICKED, UNTICKED, Question
from surveys.core.questionnaire import Questionnaire
from surveys.core.sections import Group, GroupKind
from surveys.core.shuffling import Node
from surveys.core.simulated_answers import fitted_ticks, number_range, ranked, shared_out

# For each assignment's position, the people by their earlier conditions and, last, by its code.
Tally = defaultdict[int, Counter[tuple[int, ...]]]


def needs_walking(questionnaire: Questionnaire) -> bool:
    """Whether one answer can decide if another is asked for, or is valid."""
    limited = any(group.kind is not GroupKind.ROWS for group in questionnaire.groups)
    return questionnaire.looks_back or limited


class SimulatedFlow(Flow):
    """It starts from an answer to everything, and settles each question as it is reached."""

    def __init__(
        self,
        questionnaire: Questionnaire,
        tree: Node,
        seed: int,
        answers: bytes,
        texts: dict[int, str],
        tally: Tally,
        rng: np.random.Generator,
    ) -> None:
        self.written, self.tally, self.rng = texts, tally, rng
        self.conditions: tuple[int, ...] = ()
        self.settled_groups: set[str] = set()
        super().__init__(questionnaire, tree, seed, answers, texts)

    def _reach_unconditional(self, positions: Sequence[int]) -> None:
        """Their answers may need settling too."""
        for position in positions:
            self._visit(position, is_open=True)

    def _derive(self, position: int, question: Question) -> None:
        super()._derive(position, question)
        group = self.questionnaire.group_of(question)
        if group and group.key not in self.settled_groups:
            self.settled_groups.add(group.key)
            self._settle_group(group)
        if question.kind is Kind.ASSIGNMENT:
            self._assign(position)
        elif question.kind is Kind.CHOICE and self.answers[position] == UNANSWERED:
            # The option that was drawn is not offered to this person.
            self._set(position, next(iter(self._choices(position)), UNANSWERED))
        if question.valid_if and question.on_page:
            self._make_valid(position, question, question.valid_if)

    def _choices(self, position: int) -> list[int]:
        """The codes on offer in a random order, with those that would end the survey last."""
        question, offered = self.questionnaire.questions[position], self.offered(position)
        options = [one for one in question.options if one.code in offered]
        options.sort(key=lambda one: (one.screens_out, self.rng.random()))
        return [option.code for option in options]

    def _assign(self, position: int) -> None:
        people, chance = self.tally[position], Random(int(self.rng.integers(2**32)))
        code = least_filled(self.offered(position), self.conditions, people, chance)
        people[*self.conditions, code] += 1
        self.conditions += (position, code)
        self._set(position, code)

    def _settle_group(self, group: Group) -> None:
        rows = [row for row in self.questionnaire.rows[group.key] if self.holds(row.show_if)]
        positions = [self.questionnaire.positions[row.key] for row in rows]
        offsets = self.questionnaire.number_offsets
        values: list[float] = []
        if group.kind is GroupKind.SEVERAL:
            wanted = [self.answers[position] == TICKED for position in positions]
            ticks = fitted_ticks(group, rows, wanted, self.rng)
            values = [TICKED if tick else UNTICKED for tick in ticks]
        elif group.kind is GroupKind.RANKING:
            values = ranked([number_at(self.answers, offsets, at) or 0 for at in positions])
        elif group.kind is GroupKind.SUM and group.total is not None:
            drawn = [number_at(self.answers, offsets, at) or 0 for at in positions]
            values = shared_out(group.total, rows, [abs(number) + 0.01 for number in drawn])
        for position, value in zip(positions, values, strict=False):
            self._set(position, value)

    def _make_valid(self, position: int, question: Question, condition: Condition) -> None:
        """Where no answer that is tried will do, the last one stays."""
        self.reached[position] = None
        for answer in self._other_answers(question, condition):
            if self.holds(condition):
                return
            self._set(position, answer)

    def _other_answers(self, question: Question, condition: Condition) -> Iterator[float | str]:
        if question.storage is Storage.CODE:
            yield from self._choices(self.questionnaire.positions[question.key])
            return
        named = [fill(one.value, lambda k: self.answer_to(k).text) for one in condition.leaves()]
        if question.storage is Storage.TEXT:
            yield from (text for text in [*named, "".join(named)] if text)
        elif question.is_number:
            low, high, decimals = number_range(question)
            near = [n + step * 10**-decimals for n in _numbers(named) for step in (0, 1, -1)]
            tried = [round(number, decimals) for number in (*near, low, high)]
            yield from (number for number in tried if _is_within(question, number))

    def _set(self, position: int, answer: float | str) -> None:
        self.read.pop(position, None)
        offsets = self.questionnaire.number_offsets
        if isinstance(answer, str):
            self.written[position] = answer
        elif position in offsets:
            self.answers = with_numbers(self.answers, offsets, {position: answer})
        else:
            self.answers = with_answers(self.answers, {position: int(answer)})


def _is_within(question: Question, number: float) -> bool:
    low, high = question.minimum, question.maximum
    return (low is None or low <= number) and (high is None or number <= high)


def _numbers(texts: list[str]) -> Iterator[float]:
    for text in texts:
        try:
            number = float(text)
        except ValueError:
            continue
        if np.isfinite(number):
            yield number
