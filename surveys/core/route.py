"""One person's route through a questionnaire: the pages they see, and how long is left."""

import math
from collections.abc import Container, Mapping, Sequence
from statistics import median

from surveys.core.codes import UNANSWERED, pack_flags
from surveys.core.flow import Flow
from surveys.core.kinds import KINDS, Kind
from surveys.core.paging import is_statement, section_pages
from surveys.core.questionnaire import Question, Questionnaire, Role
from surveys.core.sections import Section
from surveys.core.shuffling import shuffle_tree

# Rough guides, for the time shown to participants only.
CHARACTERS_READ_A_SECOND = 25
PAGES_TO_JUDGE_PACE = 2
FASTEST_PACE, SLOWEST_PACE = 0.5, 2.0


class VersionLayout:
    """A version's questions and pages, which are the same for everyone and computed once."""

    def __init__(self, questionnaire: Questionnaire) -> None:
        self.questionnaire = questionnaire
        self.questions = questionnaire.questions
        self.tree = shuffle_tree(questionnaire)
        self.seconds = [expected_seconds(question) for question in self.questions]
        # By section: its pages as indices into its blocks, each under its place in `page_slots`.
        self.pages = {}
        self.page_count = 0
        for node, _ in self.tree.sections():
            pages = section_pages(questionnaire, node)
            self.pages[node] = list(enumerate(pages, start=self.page_count))
            self.page_count += len(pages)
        self.text_positions = frozenset(
            questionnaire.positions[prompt.key] for prompt in questionnaire.with_role(Role.TEXT)
        )

    @property
    def minutes(self) -> int:
        return math.ceil(sum(self.seconds) / 60)


def expected_seconds(question: Question) -> float:
    if not question.on_page or question.box_for:
        return 0
    labels = question.labels.values() if question.kind is Kind.CHOICE else ()
    characters = len(question.text) + (0 if is_statement(question) else sum(map(len, labels)))
    return KINDS[question.kind].seconds + characters / CHARACTERS_READ_A_SECOND


class Route:
    """Pages count from 0, in this person's order, and keep their numbers whatever is answered.

    One with nothing to show is stepped over. `texts` is by position, and is needed only where a
    condition or a pipe looks at a text.
    """

    def __init__(
        self,
        layout: VersionLayout,
        seed: int,
        answers: bytes,
        texts: Mapping[int, str] | None = None,
    ) -> None:
        self.layout, self.answers = layout, answers
        self.flow = Flow(layout.questionnaire, layout.tree, seed, answers, texts or {})
        self.hidden = self.flow.hidden
        self.pages: list[list[int]] = []
        # For each page: its section, and its place in `page_slots`, where its time is stored.
        self.sections: list[Section] = []
        self.page_ids: list[int] = []
        for section, node, blocks in self.flow.walked:
            for page_id, slots in layout.pages[node]:
                self.pages.append([position for slot in slots for position in blocks[slot]])
                self.sections.append(section)
                self.page_ids.append(page_id)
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
            and self.layout.questions[position].kind is not Kind.DISPLAY
            and position not in written
        ]

    def screens_out(self, page: int) -> bool:
        return any(
            option.screens_out and option.code == self.answers[position]
            for position in self.pages[page]
            for option in self.layout.questions[position].options
        )

    def shown_answers(self) -> bytes:
        """The answers with their derived values, and without those that have since been hidden."""
        return self.flow.settled_answers()

    def not_shown(self) -> bytes:
        """For `Response.not_shown`."""
        if not self.layout.questionnaire.has_flow:
            return b""
        return pack_flags(self.hidden, len(self.layout.questions))

    def minutes_left(self, page: int, page_seconds: Sequence[float]) -> int:
        """From the start of `page` to the end, at this person's pace so far."""
        expected = [sum(map(self.layout.seconds.__getitem__, shown)) for shown in self.pages]
        paces = [
            page_seconds[page_id] / usual
            for page_id, usual in zip(self.page_ids, expected, strict=True)
            if usual and page_id < len(page_seconds) and not math.isnan(page_seconds[page_id])
        ]
        pace = median(paces) if len(paces) >= PAGES_TO_JUDGE_PACE else 1.0
        return math.ceil(sum(expected[page:]) * min(max(pace, FASTEST_PACE), SLOWEST_PACE) / 60)
