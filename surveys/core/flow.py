"""One person's flow: what is shown, what is derived, where it ends."""

import math
from collections.abc import Mapping, Sequence

from surveys.core.codes import (
    NUMBER_GIVEN,
    UNANSWERED,
    number_at,
    pack_flags,
    with_answers,
    with_numbers,
    written,
)
from surveys.core.conditions import Answer, Condition
from surveys.core.formatting import as_text
from surveys.core.kinds import Kind
from surveys.core.piping import fill
from surveys.core.question import TICKED, Question
from surveys.core.questionnaire import Questionnaire
from surveys.core.sections import Section
from surveys.core.shuffling import NUMBER_SALT, Node, blocks_of, shuffle_key
from surveys.core.values import Value

NOT_SHOWN = Answer()


class Flow:
    """A condition sees only what came before it in this person's order, and was shown to them.

    Without a seed, nothing is shuffled, drawn or left out of a subset.
    """

    def __init__(
        self,
        questionnaire: Questionnaire,
        tree: Node,
        seed: int | None,
        answers: bytes,
        texts: Mapping[int, str],
    ) -> None:
        self.questionnaire, self.seed = questionnaire, seed
        self.answers, self.texts = answers, texts
        self.hidden: set[int] = set()
        # By position, the codes of the options whose `when` does not hold.
        self.withheld: dict[int, set[int]] = {}
        # The section after which this person's survey ends early.
        self.ending: Section | None = None
        # Every section in this person's order, with the positions to show of each of its blocks.
        self.walked: list[tuple[Section, Node, list[Sequence[int]]]] = []
        # The positions that are reached, in order, with those that are on no page.
        self.reached: dict[int, None] = {}
        # What `answer_to` has worked out, by position.
        self.read: dict[int, Answer] = {}
        for node, drawn in tree.sections(seed):
            self._walk(node, drawn)

    def holds(self, condition: Condition | None) -> bool:
        return condition is None or condition.holds(self.answer_to)

    def answer_to(self, key: str) -> Answer:
        """A group's answer lists its ticked choices, or else its rows' answers."""
        if key in self.questionnaire.rows:
            rows = [self.answer_to(row.key) for row in self.questionnaire.rows[key]]
            text = ", ".join(row.text for row in rows if row.text)
            return Answer(any(row.shown for row in rows), UNANSWERED, text)
        position = self.questionnaire.positions.get(key, -1)
        if position not in self.reached:
            return NOT_SHOWN
        if position not in self.read:
            text = self._text_at(position)
            self.read[position] = Answer(True, self.answers[position], text)
        return self.read[position]

    def value_at(self, position: int) -> Value:
        """What is stored, whether or not it is shown."""
        code, offsets = self.answers[position], self.questionnaire.number_offsets
        if code == NUMBER_GIVEN and position in offsets:
            return Value(number=number_at(self.answers, offsets, position))
        return Value(code, text=self.texts.get(position, ""))

    def offered(self, position: int) -> list[int]:
        """The codes of the options that this person may get."""
        question = self.questionnaire.questions[position]
        unoffered = (*question.blank_codes, *self.withheld.get(position, ()))
        return [code for code in question.labels if code not in unoffered]

    def piped(self, text: str) -> str:
        if not self.questionnaire.markdown:
            return text
        return fill(text, lambda key: self.answer_to(key).text)

    def settled_answers(self) -> bytes:
        numbers = dict.fromkeys(self.hidden & self.questionnaire.number_offsets.keys())
        answers = with_numbers(self.answers, self.questionnaire.number_offsets, numbers)
        return with_answers(answers, dict.fromkeys(self.hidden, UNANSWERED))

    def not_shown(self) -> bytes:
        """For `Response.not_shown`: the hidden questions, and then the withheld options."""
        flags = self.questionnaire.option_flags.items()
        options = (bit for (at, code), bit in flags if code in self.withheld.get(at, ()))
        return pack_flags((*self.hidden, *options), self.questionnaire.flag_bytes)

    def _text_at(self, position: int) -> str:
        question, value = self.questionnaire.questions[position], self.value_at(position)
        if value.number is not None:
            return written(value.number)
        if question.kind is Kind.TICK:
            wording = question.text if value.code == TICKED else ""
        else:
            wording = question.labels.get(value.code, "")
        if not wording:
            return value.text
        return self.piped(as_text(wording, self.questionnaire.markdown))

    def _walk(self, node: Node, drawn: bool) -> None:
        section = node.section
        assert section is not None
        is_open = drawn and self.ending is None and self.holds(section.show_if)
        blocks: list[Sequence[int]] = []
        unconditional = self.questionnaire.unconditional
        for order, kept in blocks_of(node, self.seed):
            if is_open and kept and unconditional.issuperset(order):
                self._reach_unconditional(order)
                blocks.append(order)
            else:
                blocks.append([at for at in order if self._visit(at, is_open and kept)])
        self.walked.append((section, node, blocks))
        if is_open and section.ends:
            self.ending = section

    def _reach_unconditional(self, positions: Sequence[int]) -> None:
        """Nothing decides these, so they need no visit."""
        for position in positions:
            self.reached[position] = None

    def _visit(self, position: int, is_open: bool) -> bool:
        """Whether it goes on the page. A box does, even while its option is not chosen."""
        question = self.questionnaire.questions[position]
        group = self.questionnaire.group_of(question)
        conditions = (question.show_if, group.show_if if group else None)
        is_met = is_open and all(map(self.holds, conditions))
        if is_met and self.holds(question.box_for) and self._offer(position, question):
            self._derive(position, question)
            self.reached[position] = None
            deciding = self.questionnaire.deciding_keys
            if self.questionnaire.depends_on[question.key] and question.key in deciding:
                # Read now, or a long chain of pipes would be followed by recursion.
                self.answer_to(question.key)
            return question.on_page
        self.hidden.add(position)
        return bool(is_met and question.box_for and self._can_be_chosen(question.box_for))

    def _can_be_chosen(self, option: Condition) -> bool:
        owner = self.questionnaire.positions[option.key]
        return owner in self.reached and not set(option.codes).isdisjoint(self.offered(owner))

    def _offer(self, position: int, question: Question) -> bool:
        """Withhold the options that do not apply, and say if anything is left to ask."""
        withheld = {one.code for one in question.options if not self.holds(one.when)}
        if not withheld or question.kind is Kind.DERIVED:
            return True
        self.withheld[position] = withheld
        if self.answers[position] in withheld:
            self.answers = with_answers(self.answers, {position: UNANSWERED})
        return question.is_number or bool(self.offered(position))

    def _derive(self, position: int, question: Question) -> None:
        if question.kind is Kind.DERIVED:
            met = (option.code for option in reversed(question.options) if self.holds(option.when))
            self.answers = with_answers(self.answers, {position: next(met, UNANSWERED)})
        elif question.kind is Kind.RANDOM_NUMBER and self.seed is not None:
            low, high = math.ceil(question.minimum or 0), math.floor(question.maximum or 0)
            number = low + (shuffle_key(self.seed, NUMBER_SALT + position) * (high - low + 1) >> 32)
            offsets = self.questionnaire.number_offsets
            self.answers = with_numbers(self.answers, offsets, {position: number})
