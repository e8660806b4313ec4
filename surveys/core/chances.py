"""How likely a person is to be shown each question that lies ahead.

It serves only the progress that they see. Every option counts as equally likely, any other open
condition as a toss-up, and an early ending as not happening until it is sure.
"""

import math

from surveys.core.conditions import Condition, Operator
from surveys.core.flow import NOT_SHOWN, Flow
from surveys.core.shuffling import Node, blocks_of

TOSS_UP = 0.5


def chances_from(start: int | None, flow: Flow, tree: Node) -> dict[int, float]:
    """By position, from `start` on in the person's order. With None, from the very beginning."""
    return _Forecast(flow, start).walk(tree)


class _Forecast:
    def __init__(self, flow: Flow, start: int | None) -> None:
        self.flow, self.questionnaire, self.start = flow, flow.questionnaire, start
        self.past: set[int] = set()
        self.ahead: dict[int, float] = {}

    def walk(self, tree: Node) -> dict[int, float]:
        seed, unconditional = self.flow.seed, self.questionnaire.unconditional
        for node, drawn in tree.sections(seed):
            assert node.section is not None
            of_section = drawn * self._chance(node.section.show_if)
            for order, kept in blocks_of(node, seed):
                for position in order:
                    if not self.ahead and self.start not in (None, position):
                        self.past.add(position)
                    elif position in unconditional:
                        self.ahead[position] = of_section * kept
                    else:
                        self.ahead[position] = of_section * kept * self._own_chance(position)
            if node.section.ends and of_section == 1:
                break
        return self.ahead

    def _own_chance(self, position: int) -> float:
        question = self.questionnaire.questions[position]
        group = self.questionnaire.group_of(question)
        conditions = (question.show_if, group.show_if if group else None, question.box_for)
        return math.prod(map(self._chance, conditions))

    def _chance(self, condition: Condition | None) -> float:
        if condition is None:
            return 1
        if condition.parts:
            parts = [self._chance(part) for part in condition.parts]
            if condition.operator is Operator.ALL:
                chance = math.prod(parts)
            else:
                chance = 1 - math.prod(1 - part for part in parts)
        elif any(map(self._is_open, condition.question_keys())):
            options = self.questionnaire.question(condition.key).options if condition.codes else ()
            chance = len(condition.codes) / len(options) if options else TOSS_UP
            if chance == 1:
                chance = TOSS_UP  # It may still be skipped.
        else:
            return condition.holds(
                lambda key: self.flow.answer_to(key) if self._is_past(key) else NOT_SHOWN
            )
        return 1 - chance if condition.negated else chance

    def _is_open(self, key: str) -> bool:
        return any(map(self.ahead.get, self._positions(key)))

    def _is_past(self, key: str) -> bool:
        return not self.past.isdisjoint(self._positions(key))

    def _positions(self, key: str) -> list[int]:
        keys = [row.key for row in self.questionnaire.rows.get(key, ())] or [key]
        return [self.questionnaire.positions[one] for one in keys]
