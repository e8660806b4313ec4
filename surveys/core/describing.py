"""Conditions and flow in words, for the editor, the printed questionnaire and the codebook."""

from collections.abc import Sequence

from surveys.core.conditions import Condition, Operator
from surveys.core.kinds import Kind
from surveys.core.piping import PIPE
from surveys.core.question import TICKED, UNTICKED, Option
from surveys.core.questionnaire import Questionnaire
from surveys.core.sections import Randomiser

# As it holds, and as it is negated. An empty answer is not below 18, so "not below" is not
# "at least".
VERBS = {
    Operator.CHOSE: ("is", "is not"),
    Operator.ANSWERED: ("is answered", "is not answered"),
    Operator.SHOWN: ("was shown", "was not shown"),
    Operator.EQUALS: ("equals", "does not equal"),
    Operator.CONTAINS: ("contains", "does not contain"),
    Operator.BELOW: ("is below", "is not below"),
    Operator.AT_MOST: ("is at most", "is not at most"),
    Operator.ABOVE: ("is above", "is not above"),
    Operator.AT_LEAST: ("is at least", "is not at least"),
}


def describe(condition: Condition, questionnaire: Questionnaire) -> str:
    """A clause to follow "if", such as: age is below 18 and job is “Study” or “Work”."""
    if not condition.parts:
        return _comparison(condition, questionnaire)
    parts = [
        f"({describe(part, questionnaire)})"
        if len(part.parts) > 1 and not part.negated
        else describe(part, questionnaire)
        for part in condition.parts
    ]
    joined = (" and " if condition.operator is Operator.ALL else " or ").join(parts)
    return f"not ({joined})" if condition.negated else joined


def describe_arms(randomiser: Randomiser) -> str:
    arms = ", ".join(" + ".join(arm) for arm in randomiser.arms)
    drawn = f"{randomiser.subset} of " if randomiser.subset else ""
    return f"{drawn}{arms}, in random order"


def option_notes(option: Option, questionnaire: Questionnaire) -> list[str]:
    flags = {
        "no answer": option.declines,
        "screens out": option.screens_out,
        "pinned": option.pinned,
    }
    condition = [f"if {describe(option.when, questionnaire)}"] if option.when else []
    return [note for note, holds in flags.items() if holds] + condition


def _comparison(leaf: Condition, questionnaire: Questionnaire) -> str:
    words = [leaf.key, VERBS[leaf.operator][leaf.negated]]
    if leaf.operator is Operator.CHOSE:
        # In pooled versions, the question may be one that has been dropped.
        question = questionnaire.question(leaf.key) if leaf.key in questionnaire.positions else None
        labels = question.labels if question else {}
        if question and question.kind is Kind.TICK and leaf.codes in ((TICKED,), (UNTICKED,)):
            is_ticked = (leaf.codes == (TICKED,)) != leaf.negated
            return f"{leaf.key} is {'ticked' if is_ticked else 'not ticked'}"
        words.append(_either([f"“{labels.get(code, code)}”" for code in leaf.codes]))
    elif leaf.operator not in (Operator.ANSWERED, Operator.SHOWN):
        words.append(_value(leaf.value))
    return " ".join(words)


def _either(names: Sequence[str]) -> str:
    return " or ".join(filter(None, (", ".join(names[:-1]), names[-1])))


def _value(value: str) -> str:
    if pipe := PIPE.fullmatch(value):
        return f"the answer to {pipe[1]}"
    return value if value.lstrip("-").replace(".", "", 1).isdecimal() else f"“{value}”"
