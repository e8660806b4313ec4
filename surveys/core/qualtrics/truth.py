"""Joining conditions, some of which are known to hold, or not to, before anyone answers."""

from collections.abc import Iterable
from itertools import combinations
from math import comb

from surveys.core.conditions import Condition, Operator
from surveys.core.qualtrics.report import Unsupported

Truth = Condition | bool
MAX_COMBINATIONS = 60


def negate(truth: Truth) -> Truth:
    return not truth if isinstance(truth, bool) else truth.replace(negated=not truth.negated)


def all_of(truths: Iterable[Truth]) -> Truth:
    return _joined(truths, Operator.ALL)


def any_of(truths: Iterable[Truth]) -> Truth:
    return _joined(truths, Operator.ANY)


def at_least(least: int, truths: list[Truth]) -> Truth:
    if comb(len(truths), max(least, 0)) > MAX_COMBINATIONS:
        raise Unsupported("a count of many choices")
    return any_of(map(all_of, combinations(truths, max(least, 0))))


def parts_of(truth: Truth, join: Operator) -> tuple[Truth, ...]:
    if isinstance(truth, Condition) and truth.operator is join and not truth.negated:
        return truth.parts
    return (truth,)


def _joined(truths: Iterable[Truth], join: Operator) -> Truth:
    decisive = join is Operator.ANY
    parts: dict[object, Condition] = {}
    for part in (part for truth in truths for part in parts_of(truth, join)):
        if isinstance(part, bool):
            if part is decisive:
                return decisive
        elif part.codes and part.negated != decisive:
            # "A or B" and "neither A nor B" of one question each make one list of options.
            codes = {*part.codes, *parts.get(part.key, part).codes}
            parts[part.key] = part.replace(codes=sorted(codes))
        else:
            parts[part] = part
    if not decisive:
        # Choosing one option already rules out the others.
        for one in [one for one in parts.values() if one.codes and not one.negated]:
            if one.key in parts and set(parts[one.key].codes).isdisjoint(one.codes):
                del parts[one.key]
    if len(parts) > 1:
        return Condition(operator=join, parts=tuple(parts.values()))
    return next(iter(parts.values()), not decisive)
