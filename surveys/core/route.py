"""One person's route through a questionnaire: the pages they see, and how long is left."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from operator import mul
from statistics import median
from typing import Any, TypeVar

from surveys.core.chances import chances_from
from surveys.core.codes import UNANSWERED, with_answers
from surveys.core.flow import Flow
from surveys.core.kinds import KINDS, Kind
from surveys.core.paging import is_statement, section_pages
from surveys.core.plain import plainly
from surveys.core.question import Question, Role
from surveys.core.questionnaire import Questionnaire, scored
from surveys.core.scoring import Scoring
from surveys.core.sections import Section
from surveys.core.shuffling import blocks_of, shuffle_tree
from surveys.core.values import Value, with_values

# Rough guides, for the time shown to participants only.
CHARACTERS_READ_A_SECOND = 25
PAGES_TO_JUDGE_PACE = 2
FASTEST_PACE, SLOWEST_PACE = 0.5, 2.0

Copied = TypeVar("Copied")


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
        self.with_least_time = {at for at, one in enumerate(self.questions) if one.least_seconds}
        # The position and the code of each option that screens people out.
        self.screening_out = [
            (position, option.code)
            for position, question in enumerate(self.questions)
            for option in question.options
            if option.screens_out
        ]
        self.assignments = self._positions_of(Kind.ASSIGNMENT)
        self.parameters = self._positions_of(Kind.PARAMETER)
        # Filled by `layout_cache`.
        self.caches: dict[object, Callable[..., Any]] = {}
        self._scored: Questionnaire | None = None

    def scored(self, scoring: Scoring) -> Questionnaire:
        """The version as this scoring reads it. It is kept until the scoring changes."""
        kept = self._scored
        if kept is None or kept.scoring != scoring:
            kept = self._scored = scored(self.questionnaire.with_scoring(scoring))
        return kept

    @cached_property
    def plain(self) -> Questionnaire:
        return plainly(self.questionnaire)

    @cached_property
    def minutes(self) -> int:
        """What the whole survey takes, on an average route."""
        route = Route(self, 0, bytes(self.questionnaire.answer_bytes))
        return route.progress(None, ()).minutes_left

    def _positions_of(self, kind: Kind) -> list[int]:
        return [position for position, one in enumerate(self.questions) if one.kind is kind]


def expected_seconds(question: Question) -> float:
    if not question.on_page or question.box_for:
        return 0
    labels = [one.label for one in question.asked_options if question.kind is Kind.CHOICE]
    characters = len(question.text) + (0 if is_statement(question) else sum(map(len, labels)))
    return KINDS[question.kind].seconds + characters / CHARACTERS_READ_A_SECOND


@dataclass(frozen=True)
class Progress:
    step: int
    steps: int
    # Whether the number of pages is known, whatever is answered or drawn from here on.
    is_exact: bool
    minutes_left: int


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
        self.layout, self.seed, self.answers = layout, seed, answers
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
        self.usual_seconds = [sum(map(layout.seconds.__getitem__, page)) for page in self.pages]

    def with_values(self, values: Mapping[int, Value]) -> "Route":
        answers = with_values(self.layout.questionnaire, self.answers, values)
        texts = {at: value.text for at, value in values.items() if at in self.layout.text_positions}
        return route_for(self.layout, self.seed, answers, {**self.flow.texts, **texts})

    def after(self, page: int) -> int | None:
        return next((number for number in self.shown if number > page), None)

    def before(self, page: int) -> int | None:
        return next((number for number in reversed(self.shown) if number < page), None)

    def furthest(self, pages_done: int) -> int:
        """The page to resume on. Later ones are not open yet."""
        last = max(self.shown, default=0)
        return next((number for number in self.shown if number >= pages_done), last)

    def due_assignment(self, page: int) -> int | None:
        """The first assignment that must be drawn before the person goes on from `page`."""
        following = self.after(page)
        for position in self.flow.reached if self.layout.assignments else ():
            if following is not None and position == self.pages[following][0]:
                break
            if position in self.layout.assignments and self.flow.answers[position] == UNANSWERED:
                return position
        return None

    def skipped_draw(self, page: int) -> int | None:
        """The first page before `page` that must be submitted again for an assignment to be drawn.

        An answer that was changed, and only autosaved, can bring one up on the way already passed.
        """
        previous = self.before(page) if self.layout.assignments else None
        if previous is None or self.due_assignment(previous) is None:
            return None
        return next(number for number in self.shown if self.due_assignment(number) is not None)

    def most_seconds(self, page: int) -> int:
        """0 is no limit."""
        limits = (self.layout.questions[position].most_seconds for position in self.pages[page])
        return min(filter(None, limits), default=0)

    def least_seconds(self, page: int) -> int:
        held = self.layout.with_least_time.intersection(self.pages[page])
        return max((self.layout.questions[position].least_seconds for position in held), default=0)

    def seconds_on(self, page: int, page_seconds: Sequence[float]) -> float | None:
        """None until the page has been submitted."""
        page_id = self.page_ids[page]
        is_timed = page_id < len(page_seconds) and not math.isnan(page_seconds[page_id])
        return page_seconds[page_id] if is_timed else None

    def screens_out(self, page: int) -> bool:
        answers, shown = self.flow.answers, self.pages[page]
        return any(answers[at] == code and at in shown for at, code in self.layout.screening_out)

    def shown_answers(self) -> bytes:
        """The answers with their derived values, and without those that have since been hidden."""
        return self.flow.settled_answers()

    def answers_so_far(self) -> bytes:
        """As `shown_answers`, but with every assignment, so that going back cannot redraw one."""
        drawn = {position: self.answers[position] for position in self.layout.assignments}
        return with_answers(self.shown_answers(), drawn)

    def not_shown(self) -> bytes:
        return self.flow.not_shown() if self.layout.questionnaire.has_flow else b""

    def progress(self, page: int | None, page_seconds: Sequence[float]) -> Progress:
        """At the start of `page`, or before any. Time left is at this person's pace so far."""
        chances, seconds = self._outlook(page)
        passed = 0 if page is None else self.shown.index(page)
        return Progress(
            step=passed + 1,
            steps=passed + math.ceil(round(sum(chances), 6)),
            is_exact=set(chances) <= {0, 1},
            minutes_left=max(math.ceil(seconds * self._pace(page_seconds) / 60), 1),
        )

    def _outlook(self, page: int | None) -> tuple[list[float], float]:
        """From `page` on: each page's chance of being shown, and the seconds to expect in all."""
        if not (self.layout.questionnaire.has_flow or self.layout.with_least_time):
            return [1] * len(self.pages[page:]), sum(self.usual_seconds[page:])
        ahead = self._pages_ahead(page)
        chances = [max(chance_of.values(), default=0) for chance_of in ahead]
        return chances, sum(map(self._seconds_for, ahead))

    def _pages_ahead(self, page: int | None) -> list[dict[int, float]]:
        """From `page` on, each page's questions with their chances of being shown."""
        if not self.layout.questionnaire.has_flow:
            return [dict.fromkeys(positions, 1) for positions in self.pages[page:]]
        start = None if page is None else self.pages[page][0]
        chances, pages = chances_from(start, self.flow, self.layout.tree), []
        for _, node, _ in self.flow.walked:
            blocks = [order for order, _ in blocks_of(node, self.seed)]
            for _, slots in self.layout.pages[node]:
                pages.append({at: chances.get(at, 0) for slot in slots for at in blocks[slot]})
        return pages[page:]

    def _seconds_for(self, chance_of: Mapping[int, float]) -> float:
        questions, seconds = self.layout.questions, self.layout.seconds
        held = chance_of.keys() & self.layout.with_least_time
        least = [questions[at].least_seconds * chance_of[at] for at in held]
        return max([sum(map(mul, map(seconds.__getitem__, chance_of), chance_of.values())), *least])

    def _pace(self, page_seconds: Sequence[float]) -> float:
        paces = [
            taken / usual
            for page, usual in enumerate(self.usual_seconds)
            if usual and (taken := self.seconds_on(page, page_seconds)) is not None
        ]
        pace = median(paces) if len(paces) >= PAGES_TO_JUDGE_PACE else 1.0
        return min(max(pace, FASTEST_PACE), SLOWEST_PACE)


def route_for(layout: VersionLayout, seed: int, answers: bytes, texts: Mapping[int, str]) -> Route:
    """As `Route`, but pages that no answer can change are worked out once for each seed."""
    if layout.questionnaire.looks_back:
        return Route(layout, seed, answers, texts)
    blank = _blank_route(layout, seed)
    flow = _copy(blank.flow, answers=answers, texts=texts, read={})
    return _copy(blank, answers=answers, flow=flow)


def _copy(original: Copied, **changes: Any) -> Copied:
    """Quicker than `copy.copy`, and every request makes two."""
    copied = object.__new__(type(original))
    copied.__dict__ = original.__dict__ | changes
    return copied


@lru_cache(maxsize=512)
def _blank_route(layout: VersionLayout, seed: int) -> Route:
    return Route(layout, seed, b"")
