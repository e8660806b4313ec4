"""Whether the parts of a questionnaire fit together, and refer only to what comes before them."""

from collections import ChainMap
from collections.abc import Container, Iterator, Mapping
from itertools import combinations, groupby
from typing import TYPE_CHECKING

from surveys.core.conditions import Condition
from surveys.core.frozen import first_repeated
from surveys.core.kinds import Kind
from surveys.core.piping import piped_keys
from surveys.core.question import Question, Role
from surveys.core.sections import Group, GroupKind, Randomiser

if TYPE_CHECKING:
    from surveys.core.questionnaire import Questionnaire

ROW_KINDS = {
    GroupKind.ROWS: {Kind.CHOICE, Kind.NUMBER, Kind.SLIDER, Kind.SHORT_TEXT, Kind.LONG_TEXT},
    GroupKind.SEVERAL: {Kind.TICK},
    GroupKind.RANKING: {Kind.NUMBER},
    GroupKind.SUM: {Kind.NUMBER, Kind.SLIDER},
}


def problems(questionnaire: "Questionnaire") -> Iterator[str]:
    """Later ones may follow from the first, so stop there."""
    yield from _repeated_keys(questionnaire)
    yield from _misplaced_questions(questionnaire)
    yield from _misplaced_rows(questionnaire)
    yield from _tangled_randomisers(questionnaire)
    yield from _broken_references(questionnaire)


def broken_reference(
    question: Question, earlier: dict[str, Question], groups: Container[str] = ()
) -> str | None:
    """`groups` holds the keys of the earlier groups."""
    if question.role is Role.REPEAT:
        original = earlier.get(question.repeats or "")
        if original is None or original.labels.keys() != question.labels.keys():
            return "must repeat an earlier question that has the same options"
    if question.box_for and not _follows_its_choice(question, earlier):
        return "is the box of an option, so it must be a text that follows that option's question"
    for condition in (question.show_if, question.box_for, *(one.when for one in question.options)):
        if problem := _broken_condition(condition, earlier, groups):
            return f"is shown on {problem}"
    if question.valid_if:
        known = ChainMap({question.key: question}, earlier)
        if problem := _broken_condition(question.valid_if, known, groups):
            return f"is checked against {problem}"
    return None


def _follows_its_choice(box: Question, earlier: dict[str, Question]) -> bool:
    owner = next((one for one in reversed(earlier.values()) if not one.box_for), None)
    if owner is None or box.box_for is None or not box.box_for.codes or box.box_for.negated:
        return False
    same_place = (owner.key, owner.group, owner.section) == (
        box.box_for.key,
        box.group,
        box.section,
    )
    return same_place and box.kind is Kind.SHORT_TEXT and owner.on_page


def _broken_condition(
    condition: Condition | None, earlier: Mapping[str, Question], groups: Container[str]
) -> str | None:
    for leaf in condition.leaves() if condition else ():
        for key in sorted(leaf.question_keys()):
            if key not in earlier and key not in groups:
                return f"an answer to {key!r}, which does not come before it"
        offered = earlier[leaf.key].labels if leaf.key in earlier else {}
        if not offered.keys() >= set(leaf.codes):
            return f"an option that {leaf.key!r} does not have"
    return None


def _broken_references(questionnaire: "Questionnaire") -> Iterator[str]:
    earlier: dict[str, Question] = {}
    groups: set[str] = set()

    def check(name: str, condition: Condition | None, *texts: str) -> Iterator[str]:
        if problem := _broken_condition(condition, earlier, groups):
            yield f"{name} is shown on {problem}"
        for key in sorted(piped_keys(*texts)) if questionnaire.markdown else ():
            if key not in earlier and key not in groups:
                yield f"{name} pipes in {key!r}, which does not come before it"

    for section, positions in questionnaire.section_runs:
        name = f"the section {section.key!r}"
        yield from check(name, section.show_if, section.title, section.instructions)
        for question in questionnaire.questions[positions.start : positions.stop]:
            if (group := questionnaire.group_of(question)) and group.key not in groups:
                yield from check(f"question {group.key!r}", group.show_if, group.text)
                groups.add(group.key)
            if problem := broken_reference(question, earlier, groups):
                yield f"question {question.key!r} {problem}"
            yield from check(f"question {question.key!r}", None, *question.wording)
            if group and any(
                questionnaire.question(key).group == group.key
                for key in questionnaire.depends_on[question.key]
            ):
                yield f"question {question.key!r} depends on a row of its own group"
            earlier[question.key] = question
        yield from check(name, None, section.closing)


def _repeated_keys(questionnaire: "Questionnaire") -> Iterator[str]:
    for name, keys in (
        (
            "questions",
            [one.key for one in questionnaire.questions] + [g.key for g in questionnaire.groups],
        ),
        ("sections", [section.key for section in questionnaire.sections]),
        ("randomisers", [randomiser.key for randomiser in questionnaire.randomisers]),
    ):
        if key := first_repeated(keys):
            yield f"two {name} have the key {key!r}"


def _misplaced_questions(questionnaire: "Questionnaire") -> Iterator[str]:
    places = {section.key: place for place, section in enumerate(questionnaire.sections)} or {"": 0}
    last = 0
    for question in questionnaire.questions:
        if question.section not in places:
            yield f"question {question.key!r} must be in one of the questionnaire's sections"
        elif places[question.section] < last:
            yield f"question {question.key!r} stands after a section that follows its own"
        last = places.get(question.section, last)


def _misplaced_rows(questionnaire: "Questionnaire") -> Iterator[str]:
    waiting = {group.key: group for group in questionnaire.groups}
    for (key, _), run in groupby(questionnaire.questions, lambda one: (one.group, one.section)):
        rows = [question for question in run if not question.box_for]
        if key in waiting:
            yield from _unfit_rows(waiting.pop(key), rows)
        elif key:
            yield f"the rows of {key!r} must stand together, in one section and under one group"
        elif tick := next((row for row in rows if row.kind is Kind.TICK), None):
            yield f"{tick.key!r} is a tick, so it belongs to a question with several choices"
    yield from (f"question {key!r} has no rows" for key in waiting)


def _unfit_rows(group: Group, rows: list[Question]) -> Iterator[str]:
    for row in rows:
        if row.kind not in ROW_KINDS[group.kind]:
            yield f"{row.key!r} cannot be a row of {group.key!r}, because of its kind"
    if group.least > len(rows):
        yield f"{group.key!r} asks for more ticks than it has choices"


def _tangled_randomisers(questionnaire: "Questionnaire") -> Iterator[str]:
    order = [section.key for section in questionnaire.sections]
    for randomiser in questionnaire.randomisers:
        keys = randomiser.sections
        start = order.index(keys[0]) if keys[0] in order else 0
        if keys != order[start : start + len(keys)]:
            yield f"the randomiser {randomiser.key!r} must list adjacent sections, in their order"
    for one, other in combinations(questionnaire.randomisers, 2):
        apart = set(one.sections).isdisjoint(other.sections)
        if not (apart or _lies_within(one, other) or _lies_within(other, one)):
            yield f"the randomisers {one.key!r} and {other.key!r} overlap"


def _lies_within(inner: Randomiser, outer: Randomiser) -> bool:
    return any(set(inner.sections) <= set(arm) for arm in outer.arms)
