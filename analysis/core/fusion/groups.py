"""Reading and checking the groups of a fusion."""

import re
from collections.abc import Iterable, Sequence
from itertools import zip_longest

from analysis.core.prediction.targets import Group, complete_groups
from surveys.core.errors import InputError
from surveys.core.frozen import first_repeated
from surveys.core.question import Question

MAX_NAME_LENGTH = 120
MOST_VALUES_LISTED = 20
UNDO = "none"


def merged(question: Question, codes: Iterable[int], name: str = "") -> Group:
    """A group of options. Without a name of its own it is called after them."""
    codes = tuple(codes)
    labels = " / ".join(question.labels.get(code, "?") for code in codes)
    if len(labels) > MAX_NAME_LENGTH:
        labels = labels[: MAX_NAME_LENGTH - 1] + "…"
    return Group(" ".join(name.split()) or labels, codes)


def checked_groups(question: Question, groups: Sequence[Group]) -> list[Group]:
    """The groups as they are stored, in option order. Empty if they merge nothing."""
    groups = [merged(question, group.codes, group.name) for group in groups]
    codes = [code for group in groups for code in group.codes]
    values = {option.code: option.value for option in question.options}
    for code in codes:
        if code not in values:
            raise InputError(f"{question.key!r} has no option with the code {code}.")
        if code not in question.points:
            raise InputError(
                f"{question.labels[code]!r} counts as no answer, so it cannot join a group."
            )
    if code := first_repeated(codes):
        raise InputError(f"Option {values[code]} appears twice. Put each option in one group.")
    for group in groups:
        if not group.codes:
            raise InputError("A group needs at least one option.")
        if len(group.name) > MAX_NAME_LENGTH or "\0" in group.name:
            raise InputError(f"A group's name is plain text of up to {MAX_NAME_LENGTH} characters.")
    if all(len(group.codes) == 1 for group in groups):
        return []
    classes = complete_groups(question, groups)
    if len(classes) < 2:
        raise InputError("One group of every option leaves nothing to predict. Keep at least two.")
    return [group for group in classes if group.codes[0] in codes]


def require_distinct_names(question: Question, groups: Sequence[Group]) -> None:
    """Charts and exported labels could not tell two classes of one name apart."""
    names = [group.name.casefold() for group in complete_groups(question, groups)]
    for group in groups:
        is_plain_option = len(group.codes) == 1 and group == merged(question, group.codes)
        if names.count(group.name.casefold()) > 1 and not is_plain_option:
            raise InputError(
                f"Another group or option is called {group.name!r}. Give each its own name."
            )


def groups_in(question: Question, grouping: str) -> list[Group]:
    """The reverse of `grouping_of`."""
    return [merged(question, map(int, part.split("+"))) for part in grouping.split(",")]


def parse_groups(question: Question, text: str, names: Sequence[str] = ()) -> list[Group]:
    """Read groups such as "1+3,2+4", written in the options' values."""
    if text.strip().casefold() == UNDO:
        return []
    groups: list[list[int]] = [[]]
    pieces = re.split(r"([+,])", text)
    spellings = _spellings(question)
    most_pieces = 2 * max(len(re.findall(r"[+,]", value)) for value in spellings) + 1
    at = 0
    while at < len(pieces):
        # A value may itself hold + or a comma, as "65+" does, so the longest match wins.
        for end in range(min(at + most_pieces, len(pieces)), at, -2):
            written = "".join(pieces[at:end]).strip()
            if code := spellings.get(written) or spellings.get(written.casefold()):
                break
        else:
            raise InputError(_not_an_option(question, pieces[at].strip()))
        groups[-1].append(code)
        if pieces[end : end + 1] == [","]:
            groups.append([])
        at = end + 1
    if len(names) > len(groups):
        raise InputError(f"There are {len(names)} names, but only {len(groups)} groups.")
    if all(len(codes) == 1 for codes in groups) and len(groups) < len(question.points):
        raise InputError(f"{text!r} merges nothing. Join options with +, as in 1+3,2+4.")
    return [
        merged(question, codes, name or "") for codes, name in zip_longest(groups, names) if codes
    ]


def spell_groups(question: Question, groups: Sequence[Group]) -> str:
    """The reverse of `parse_groups`. An option that was removed from the draft since is "?"."""
    values = {option.code: option.value for option in question.options}
    spelled = ("+".join(values.get(code, "?") for code in group.codes) for group in groups)
    return ",".join(spelled) or UNDO


def _spellings(question: Question) -> dict[str, int]:
    """Each option by its value, and also in lower case where that is not ambiguous."""
    lowered = [option.value.casefold() for option in question.options]
    loose = {
        value: option.code
        for value, option in zip(lowered, question.options, strict=True)
        if lowered.count(value) == 1
    }
    return loose | {option.value: option.code for option in question.options}


def _not_an_option(question: Question, written: str) -> str:
    options = question.substantive_options
    listed = ", ".join(
        option.value if option.value == option.label else f"{option.value} ({option.label})"
        for option in options[:MOST_VALUES_LISTED]
    )
    more = ", …" if len(options) > MOST_VALUES_LISTED else ""
    problem = f"{written!r} is not an option" if written else "An option is missing from the groups"
    return f"{problem} of {question.key!r}. Write groups like 1+3,2+4, from: {listed}{more}."
