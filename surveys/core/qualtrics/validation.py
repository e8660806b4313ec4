"""What an answer must be like: Qualtrics's content types, limits and custom validation."""

from typing import Any

from surveys.core.conditions import Answer, Condition, Operator
from surveys.core.kinds import Kind
from surveys.core.qualtrics.asking import Asking
from surveys.core.qualtrics.logic import COMPARISONS, expressions, read_logic
from surveys.core.qualtrics.loose import Table, count, number, text, within
from surveys.core.qualtrics.report import Topic
from surveys.core.qualtrics.truth import Truth, all_of, parts_of
from surveys.core.question import MAX_TEXT_CHARACTERS, Question

CONTENTS = {
    "ValidEmail": "an e-mail address",
    "ValidZip": "a postal code",
    "ValidPhone": "a telephone number",
    "ValidDate": "a date",
    "ValidUSState": "a US state",
    "ValidTextOnly": "free of digits",
}
MAX_DECIMALS = 9


def entry_fields(asking: Asking, row: Table | None = None, *, long: bool = False) -> dict[str, Any]:
    """The kind and limits of something typed. Settings of other types than `Type` are stale."""
    checks = asking.checks
    rule = text(checks.get("Type"))
    content = text(checks.get("ContentType")) if rule == "ContentType" else ""
    content = text((row or {}).get("TextEntryValidation")) or content
    if content == "ValidNumber":
        limits = within(checks, "ValidNumber")
        low, high = number(limits.get("Min")), number(limits.get("Max"))
        if low is not None and high is not None and low > high:
            asking.entry.change(Topic.VALIDATION, "Its limits allowed no number, and are dropped.")
            low = high = None
        places = limits.get("NumDecimals")
        decimals = None if number(places) is None else min(count(places), MAX_DECIMALS)
        return {"kind": Kind.NUMBER, "minimum": low, "maximum": high, "decimals": decimals}
    if content:
        what = CONTENTS.get(content, content)
        asking.entry.change(Topic.VALIDATION, f"The answer is no longer checked to be {what}.")
    if rule == "CustomValidation" and _only_numbers_pass(checks):
        return {"kind": Kind.NUMBER}
    least = count(checks.get("MinChars")) if rule in ("MinChar", "CharRange") else 0
    most = count(checks.get("TotalChars") or checks.get("MaxChars"))
    most = most if most and rule in ("TotalChar", "MaxChar", "CharRange") else MAX_TEXT_CHARACTERS
    most = min(most, MAX_TEXT_CHARACTERS)
    fields = {"min_length": min(least, most), "max_length": most}
    # Qualtrics holds an empty box to its least length too.
    required = {"required": True} if least else {}
    return {"kind": Kind.LONG_TEXT if long else Kind.SHORT_TEXT, **fields, **required}


def tick_limits(asking: Asking, ticks: int) -> dict[str, Any]:
    checks = asking.checks
    rule = text(checks.get("Type"))
    least = count(checks.get("MinChoices")) if rule in ("MinChoices", "ChoiceRange") else 0
    most = count(checks.get("MaxChoices")) if rule in ("MaxChoices", "ChoiceRange") else 0
    least = min(max(least, asking.required), ticks)
    return {"least": least, "most": max(most, least) if most else None}


def add_custom_check(asking: Asking) -> None:
    """Each part of the check goes to the last row that it looks at, where its error shows."""
    if asking.checks.get("ForceResponse") == "RequestResponse":
        asking.entry.change(Topic.VALIDATION, "People may skip it without being asked again.")
    asked = [one.key for one in asking.questions if one.kind is not Kind.DISPLAY]
    if asking.checks.get("Type") != "CustomValidation" or not asked:
        return
    custom = within(asking.checks, "CustomValidation")
    check = read_logic(asking.state, asking.entry, custom.get("Logic"), is_check=True)
    if check is False:
        asking.entry.change(Topic.VALIDATION, "No answer could pass its check, which is dropped.")
    if not isinstance(check, Condition):
        return
    if within(custom, "Message").get("messageID"):
        detail = "Its own error message is in a Qualtrics library, so the usual one is shown."
        asking.entry.change(Topic.VALIDATION, detail)
    by_row: dict[str, list[Truth]] = {}
    for part in parts_of(check, Operator.ALL):
        keys = part.question_keys() if isinstance(part, Condition) else set()
        last = next((key for key in reversed(asked) if key in keys), asked[-1])
        by_row.setdefault(last, []).append(part)
    asking.questions = [
        _with_check(one, all_of(by_row[one.key])) if one.key in by_row else one
        for one in asking.questions
    ]


def _with_check(question: Question, check: Truth) -> Question:
    """Qualtrics checks a missing answer too, so a check that it fails makes one required."""
    needs_answer = (
        isinstance(check, Condition)
        and check.question_keys() == {question.key}
        and not check.holds(lambda _: Answer(shown=True))
    )
    return question.replace(valid_if=check, required=question.required or needs_answer)


def _only_numbers_pass(checks: Table) -> bool:
    logic = within(checks, "CustomValidation", "Logic")
    parts = [part for one_set in expressions(logic) for part in expressions(one_set)]
    return bool(parts) and all(
        COMPARISONS.get(text(part.get("Operator"))) not in (None, Operator.CONTAINS)
        and number(part.get("RightOperand")) is not None
        for part in parts
    )
