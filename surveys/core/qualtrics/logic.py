"""Qualtrics's logic as conditions: for branches, display, skips and custom validation."""

import math
from collections.abc import Iterable

from surveys.core.conditions import Answer, Condition, Operator
from surveys.core.qualtrics.loose import Table, number, table, text
from surveys.core.qualtrics.placed import Cell, Placed
from surveys.core.qualtrics.report import Entry, Topic, Unsupported
from surveys.core.qualtrics.state import State
from surveys.core.qualtrics.truth import Truth, all_of, any_of, at_least, negate
from surveys.core.qualtrics.wording import read_value

COMPARISONS = {
    "EqualTo": Operator.EQUALS,
    "Contains": Operator.CONTAINS,
    "LessThan": Operator.BELOW,
    "LessThanOrEqual": Operator.AT_MOST,
    "GreaterThan": Operator.ABOVE,
    "GreaterThanOrEqual": Operator.AT_LEAST,
    "NotEmpty": Operator.ANSWERED,
}
OPPOSITES = {
    "NotSelected": "Selected",
    "NotDisplayed": "Displayed",
    "NotEqualTo": "EqualTo",
    "DoesNotContain": "Contains",
    "Empty": "NotEmpty",
}
UNKNOWN = {
    "DeviceType": "the participant's device",
    "GeoIP": "the participant's location",
    "Quota": "a quota",
    "PanelData": "a contact list",
    "Scoring": "a score",
}


def read_logic(state: State, entry: Entry, logic: object, *, is_check: bool = False) -> Truth:
    """And binds before or, among a set's conditions and among sets.

    A part that cannot be kept is not met, but passes in a check, so that it traps nobody.
    """

    def read(expression: Table) -> Truth:
        try:
            return _expression(state, entry, expression, is_check)
        except Unsupported as what:
            if is_check:
                entry.change(Topic.VALIDATION, f"The answer is no longer checked against {what}.")
            else:
                entry.lose(Topic.LOGIC, f"A condition looks at {what}. That part is never met.")
            return is_check

    return _joined(
        (
            one_set.get("Type") != "AndIf",
            _joined((_is_or(one), read(one)) for one in expressions(one_set)),
        )
        for one_set in expressions(logic)
    )


def expressions(logic: object) -> list[Table]:
    """The numbered parts of some logic, or of one of its sets."""
    return [table(part) for name, part in table(logic).items() if name.isdigit()]


def _is_or(expression: Table) -> bool:
    # Qualtrics misspells it.
    return text(expression.get("Conjuction") or expression.get("Conjunction")).lower() == "or"


def _joined(parts: Iterable[tuple[bool, Truth]]) -> Truth:
    runs: list[list[Truth]] = []
    for is_or, truth in parts:
        if is_or or not runs:
            runs.append([])
        runs[-1].append(truth)
    return any_of(map(all_of, runs)) if runs else True


def _expression(state: State, entry: Entry, given: Table, is_check: bool) -> Truth:
    state.spend()
    kind, stated = text(given.get("LogicType")), text(given.get("Operator"))
    left = text(given.get("LeftOperand") or given.get("ChoiceLocator"))
    operator = OPPOSITES.get(stated, stated)
    if kind == "BooleanValue":
        return text(given.get("Value")).lower() == "true" or given.get("Value") is True
    if kind in UNKNOWN:
        raise Unsupported(UNKNOWN[kind])
    if operator == "MatchesRegex":
        raise Unsupported("a regular expression")
    if not left or not operator or "undefined" in left.split("/"):
        entry.change(Topic.LOGIC, "A condition was unfinished in Qualtrics, and is never met.")
        return False
    is_compared = operator in COMPARISONS and operator != "NotEmpty"
    value = read_value(state, entry, given.get("RightOperand")) if is_compared else ""
    if kind == "EmbeddedField":
        truth = _compare(state.fields.key_of(left, entry), operator, value)
    elif kind == "LoopAndMerge" or left.startswith("lm://"):
        merged = text(state.merged.get(left.removeprefix("lm://")))
        truth = _compare("", operator, value, known=merged)
    elif left.startswith("q://"):
        name, _, address = left.removeprefix("q://").partition("/")
        what, *cell = address.split("/")
        loops = text(given.get("LoopAndMergeLoops"))
        showings = state.showings(f"{loops}_{name}" if loops.isdigit() else name)
        if not showings and is_check and name in state.document.questions:
            raise Unsupported(f"{name}, which comes after it")
        if not showings:
            state.report_unasked(entry, Topic.LOGIC, "A condition looks at", name)
        truths = [_of_question(one, what, tuple(cell), operator, value) for one in showings]
        if loops == "all" and truths:
            return all_of(truths if stated == operator else map(negate, truths))
        truth = any_of(truths)
    else:
        raise Unsupported(f"“{left[:60]}”")
    return truth if stated == operator else negate(truth)


def _of_question(placed: Placed, what: str, cell: Cell, operator: str, value: str) -> Truth:
    if operator == "Displayed":
        is_choice = what == "ChoiceDisplayed" and cell
        offered = [one.offered for one in placed.choices if is_choice and one.id == cell[0]]
        return all_of([placed.shown, *offered])
    if operator == "Selected" and what == "SelectableChoice" and placed.selected:
        # A choice that has been deleted is never selected.
        return any_of(met for at, met in placed.selected.items() if at[: len(cell)] == cell)
    if operator == "Selected" and what == "SelectableAnswer" and placed.selected:
        return any_of(met for at, met in placed.selected.items() if cell in (at, at[1:]))
    if what in ("SelectedChoicesCount", "SelectedAnswerCount") and placed.selected:
        counted = [met for at, met in placed.selected.items() if not cell or at[1:] == cell]
        return _count(counted, operator, value)
    if what.endswith("EntryValue"):
        # A skip names the only box of a text entry as choice 1.
        key = placed.entered.get(cell) or placed.entered.get(())
        if key:
            return _compare(key, operator, value)
    raise Unsupported(f"a question's {what or 'answer'}")


def _compare(key: str, operator: str, value: str, known: str = "") -> Truth:
    """Without a key, what is compared is `known` already."""
    if operator not in COMPARISONS or (not key and "{{" in value):
        raise Unsupported(f"the comparison “{operator[:40]}”")
    condition = Condition(key=key or "known", operator=COMPARISONS[operator], value=value)
    return condition if key else condition.holds(lambda _: Answer(text=known))


def _count(truths: list[Truth], operator: str, value: str) -> Truth:
    limit = number(value)
    if limit is not None:
        reaching, passing = math.ceil(limit), math.floor(limit) + 1
        match COMPARISONS.get(operator):
            case Operator.AT_LEAST:
                return at_least(reaching, truths)
            case Operator.BELOW:
                return negate(at_least(reaching, truths))
            case Operator.ABOVE:
                return at_least(passing, truths)
            case Operator.AT_MOST:
                return negate(at_least(passing, truths))
            case Operator.EQUALS:
                return all_of([at_least(reaching, truths), negate(at_least(passing, truths))])
    raise Unsupported("a count of choices")
