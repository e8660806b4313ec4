"""One person's route through a questionnaire: the pages they see, and how long is left."""

import math
from collections.abc import Container, Sequence
from statistics import median

from surveys.core.codes import UNANSWERED, with_answers
from surveys.core.paging import is_statement, page_slots, shown_order
from surveys.core.questionnaire import Question, Questionnaire, Role

# Rough guides, for the time shown to participants only.
SECONDS_TO_DECIDE = 2.5
SECONDS_TO_WRITE = 180.0
CHARACTERS_READ_A_SECOND = 25
PAGES_TO_JUDGE_PACE = 2
FASTEST_PACE, SLOWEST_PACE = 0.5, 2.0


class VersionLayout:
    """A version's questions and pages, which are the same for everyone and computed once."""

    def __init__(self, questionnaire: Questionnaire) -> None:
        self.questionnaire = questionnaire
        self.questions = questionnaire.questions
        self.slots = page_slots(questionnaire)
        self.seconds = [expected_seconds(question) for question in self.questions]
        self.conditions = [
            (position, questionnaire.positions[question.show_if.key], question.show_if.codes)
            for position, question in enumerate(self.questions)
            if question.show_if
        ]
        self.text_positions = frozenset(
            questionnaire.positions[prompt.key] for prompt in questionnaire.with_role(Role.TEXT)
        )

    @property
    def minutes(self) -> int:
        return math.ceil(sum(self.seconds) / 60)


def expected_seconds(question: Question) -> float:
    if question.role is Role.TEXT:
        return SECONDS_TO_WRITE
    labels = () if is_statement(question) else question.labels.values()
    characters = len(question.text) + sum(map(len, labels))
    return SECONDS_TO_DECIDE + characters / CHARACTERS_READ_A_SECOND


class Route:
    """Pages count from 0 and keep their numbers; one with nothing to show is stepped over."""

    def __init__(self, layout: VersionLayout, seed: int, answers: bytes) -> None:
        self.layout, self.answers = layout, answers
        self.hidden: set[int] = set()
        for position, depends_on, codes in layout.conditions:
            if depends_on in self.hidden or answers[depends_on] not in codes:
                self.hidden.add(position)
        order = shown_order(layout.questionnaire, seed)
        self.pages = [order[slots.start : slots.stop] for slots in layout.slots]
        if self.hidden:
            self.pages = [[p for p in page if p not in self.hidden] for page in self.pages]
        self.shown = [number for number, page in enumerate(self.pages) if page]

    def after(self, page: int) -> int | None:
        return next((number for number in self.shown if number > page), None)

    def before(self, page: int) -> int | None:
        return next((number for number in reversed(self.shown) if number < page), None)

    def furthest(self, pages_done: int) -> int:
        """The page to resume on. Later ones are not open yet."""
        return next((number for number in self.shown if number >= pages_done), self.shown[-1])

    def missing(self, page: int, written: Container[int] = ()) -> list[int]:
        """Required questions without an answer. `written` holds the prompts that have a text."""
        return [
            position
            for position in self.pages[page]
            if self.answers[position] == UNANSWERED
            and self.layout.questions[position].required
            and position not in written
        ]

    def screens_out(self, page: int) -> bool:
        return any(
            option.screens_out and option.code == self.answers[position]
            for position in self.pages[page]
            for option in self.layout.questions[position].options
        )

    def shown_answers(self) -> bytes:
        """The answers without those to questions that a changed answer has since hidden."""
        return with_answers(self.answers, dict.fromkeys(self.hidden, UNANSWERED))

    def minutes_left(self, page: int, page_seconds: Sequence[float]) -> int:
        """From the start of `page` to the end, at this person's pace so far."""
        expected = [sum(map(self.layout.seconds.__getitem__, shown)) for shown in self.pages]
        paces = [
            taken / usual
            for taken, usual in zip(page_seconds, expected, strict=False)
            if usual and not math.isnan(taken)
        ]
        pace = median(paces) if len(paces) >= PAGES_TO_JUDGE_PACE else 1.0
        return math.ceil(sum(expected[page:]) * min(max(pace, FASTEST_PACE), SLOWEST_PACE) / 60)
