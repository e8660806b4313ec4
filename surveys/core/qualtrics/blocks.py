"""A block as sections: its pages, its random order and its skip logic."""

from typing import Any

from surveys.core.conditions import Condition
from surveys.core.qualtrics.asking import Asking
from surveys.core.qualtrics.draft import Part
from surveys.core.qualtrics.endings import add_ending
from surveys.core.qualtrics.logic import read_logic
from surveys.core.qualtrics.loose import Table, count, tables, text, within
from surveys.core.qualtrics.orders import Order, advanced_order, all_shuffled
from surveys.core.qualtrics.questions import convert_question, question_entry
from surveys.core.qualtrics.report import Entry, Outcome, Topic
from surveys.core.qualtrics.state import State
from surveys.core.qualtrics.timers import apply_timer
from surveys.core.qualtrics.truth import Truth, all_of, any_of, negate

END_OF_SURVEY, END_OF_BLOCK = "ENDOFSURVEY", "ENDOFBLOCK"
MAX_PAGE_SIZE = 100


def convert_block(state: State, entry: Entry, block: Table) -> None:
    elements = tables(block.get("BlockElements"))
    asked = {text(one["QuestionID"]): one for one in elements if one.get("QuestionID")}
    options = within(block, "Options")
    order = _order(list(asked), options)
    pages = _Pages(state, entry, text(block.get("Description")) or "block", order, options)
    # Qualtrics ignores the page breaks of a block that it shuffles.
    with state.in_random_order(order is not None):
        for element in elements if order is None else [asked[name] for name in order.ids]:
            if element.get("QuestionID"):
                pages.add(text(element["QuestionID"]), tables(element.get("SkipLogic")))
            else:
                pages.turn()
    pages.turn()
    for target in sorted(pages.skipping.keys() - {END_OF_BLOCK}):
        detail = f"A skip leads to “{target[:50]}”, which does not follow it. It ends the block."
        entry.change(Topic.LOGIC, detail)


def _order(names: list[str], options: Table) -> Order | None:
    advanced = within(options, "Randomization", "Advanced")
    match text(options.get("RandomizeQuestions")):
        case "Advanced":
            return advanced_order(names, advanced)
        case "RandomWithOnlyX":
            return all_shuffled(names, count(advanced.get("TotalRandSubset")))
        case "RandomWithXPerPage" | "RandomizeAll" | "true":
            return all_shuffled(names)
    return None


class _Pages:
    def __init__(
        self, state: State, entry: Entry, name: str, order: Order | None, options: Table
    ) -> None:
        self.state, self.entry, self.name, self.order = state, entry, name, order
        self.settings: dict[str, Any] = {"show_if": state.draft.condition(state.path)}
        if order:
            size = count(within(options, "Randomization", "Advanced").get("QuestionsPerPage"))
            self.settings |= {
                "shuffle": len(order.moving) > 1,
                "subset": order.subset,
                "page_size": min(size, MAX_PAGE_SIZE),
            }
            if order.is_mixed:
                entry.change(Topic.ORDER, "Its subset is now drawn from all that is shuffled.")
        self.part: Part = state.draft.open(name, **self.settings)
        self.page_start = 0
        # Each with the number of the section's questions that stand before it.
        self.timers: list[tuple[Asking, int]] = []
        self.has_skip = False
        self.reached: Truth = True
        # Who is skipping, by the question at which they join again.
        self.skipping: dict[str, Truth] = {}
        self.endings: list[tuple[Entry, Truth]] = []

    def add(self, name: str, skips: list[Table]) -> None:
        is_timer = self.state.document.questions.get(name, {}).get("QuestionType") == "Timing"
        # A skip ends its page, but a timer after it still belongs there.
        if self.has_skip and not is_timer:
            self.turn()
        if not self.has_skip:
            self.skipping.pop(name, None)
            self.reached = all_of(map(negate, self.skipping.values()))
        entry, start = question_entry(self.state, name), len(self.part.questions)
        with entry.guarded():
            screens = any(skip.get("SkipToDestination") == END_OF_SURVEY for skip in skips)
            asking = convert_question(
                self.state, self.part, name, reached=self.reached, screens=screens
            )
            if is_timer:
                self.skipping.pop(name, None)
                self.timers.append((asking, start))
            elif self.order and asking.questions:
                self._keep_in_order(asking, start, is_fixed=name not in self.order.moving)
            self._read_skips(asking, skips)
            self.has_skip |= bool(skips) and not self.order
        if skips and entry.outcome is Outcome.LEFT_OUT:
            entry.lose(Topic.LOGIC, "Its skip logic is left out with it.")

    def turn(self) -> None:
        for timer, place in self.timers:
            with timer.entry.guarded():
                apply_timer(timer, self.part, self.page_start, place)
            if self.settings.get("page_size"):
                timer.entry.change(Topic.TIMING, "It times one question of a shuffled block.")
        questions, start = self.part.questions, self.page_start
        if 0 < start < len(questions):
            questions[start] = questions[start].replace(page_break=True)
        self.page_start, self.timers, self.has_skip = len(questions), [], False
        # An ending is a section of its own, so the rest of the block is another.
        if self.endings:
            for entry, when in self.endings:
                add_ending(self.state, entry, when, {})
            self.part = self.state.draft.open(self.name, **self.settings)
            self.page_start, self.endings = 0, []

    def _keep_in_order(self, asking: Asking, start: int, *, is_fixed: bool) -> None:
        if not self.settings["shuffle"]:
            return
        units = {one.group or one.key for one in asking.questions if not one.box_for}
        if len(units) > 1 or (is_fixed and asking.groups):
            asking.entry.change(Topic.ORDER, "Its rows move when its block is shuffled.")
        earlier = {key for one in self.part.questions[:start] for key in (one.key, one.group)}
        if isinstance(asking.show_if, Condition) and earlier & asking.show_if.question_keys():
            asking.entry.change(Topic.ORDER, "It and what it depends on are no longer shuffled.")
        first = self.part.questions[start]
        if is_fixed and not first.group:
            self.part.questions[start] = first.replace(pinned=True)

    def _read_skips(self, asking: Asking, skips: list[Table]) -> None:
        """The first skip whose condition holds is taken."""
        earlier: list[Truth] = []
        source = asking.entry.source
        for skip in skips:
            entry = self.state.report.entry(f"{source} skip", asking.entry.name)
            entry.key = asking.entry.key
            expression = {
                "LeftOperand": skip.get("Locator") or skip.get("ChoiceLocator"),
                "Operator": skip.get("Condition"),
                "RightOperand": skip.get("Value"),
            }
            met = read_logic(self.state, entry, [[expression]])
            # A question that is hidden skips nobody, though none of its choices is selected.
            is_sure = asking.show_if is True and not self.settings.get("subset")
            when = all_of([is_sure or asking.placed.shown, met, *map(negate, earlier)])
            earlier.append(met)
            target = text(skip.get("SkipToDestination"))
            if target == END_OF_SURVEY:
                self.endings.append((entry, when))
            else:
                self.skipping[target] = any_of([self.skipping.get(target, False), when])
            if self.order:
                entry.change(Topic.ORDER, "In a shuffled block, it follows the listed order.")
