"""Choices as options: their labels, what exports show for them, and whether they are a scale."""

import re
from dataclasses import replace
from itertools import count
from typing import Any

from surveys.core.codes import MAX_CODE
from surveys.core.conditions import Condition
from surveys.core.kinds import Kind
from surveys.core.numbered_labels import NUMBERED_LABEL, values_from_labels
from surveys.core.qualtrics.asking import Asking
from surveys.core.qualtrics.choices import listed
from surveys.core.qualtrics.loose import Table, flag, number, text, within
from surveys.core.qualtrics.placed import Cell, Choice
from surveys.core.qualtrics.report import Topic, Unsupported
from surveys.core.question import Option
from surveys.core.scoring import MAX_POINTS, OptionPoints, Variable
from surveys.core.steps import declines, is_off_scale

# Words that stand at the ends of rating scales.
DEGREE = re.compile(
    r"\b((dis)?agree|(un)?likely|(dis)?satisfied|(in)?appropriate|(in)?accurate|strongly|very"
    r"|extremely|completely|totally|definitely|not at all|none at all|never|always|a great deal"
    r"|a lot|much|excellent|poor|terrible|nearly every day)\b",
    re.I,
)
LEAST_STEPS = 3


def ask_choice(
    asking: Asking,
    key: str,
    wording: str,
    choices: list[Choice],
    *,
    row: Cell = (),
    shuffled: bool = False,
    is_scale: bool = False,
    recodes: Table | None = None,
    **fields: Any,
) -> None:
    """`is_scale` says that the layout is a rating's, whatever the labels are."""
    if not choices:
        raise Unsupported("It has no choices.")
    if len(choices) > MAX_CODE:
        raise Unsupported(f"It has more than {MAX_CODE} options.")
    recodes = within(asking.given, "RecodeValues") if recodes is None else recodes
    labels = _labels(asking, choices)
    unanalysed = within(asking.given, "AnalyzeChoices")
    off_scale = [
        declines(label) or text(unanalysed.get(choice.id)).lower() in ("no", "on")
        for choice, label in zip(choices, labels, strict=True)
    ]
    ends = [end for end in (0, -1) if is_off_scale(labels[end], labels)]
    steps = [
        label
        for label, is_off in zip(labels, off_scale, strict=True)
        if not is_off and label not in [labels[end] for end in ends]
    ]
    ordered = not shuffled and len(steps) >= LEAST_STEPS and (is_scale or _reads_as_scale(steps))
    for end in ends if ordered else ():
        off_scale[end] = True
    is_recoded = any(choice.id in recodes for choice in choices)
    values = _values(asking, choices, labels, recodes if is_recoded else {})
    is_distinct = len(set(values)) == len(values)
    options = [
        Option(
            code=index + 1,
            label=labels[index],
            source_value=values[index] if values and is_distinct else None,
            declines=off_scale[index],
            pinned=choice.pinned,
            when=asking.state.draft.condition(choice.offered),
        )
        for index, choice in enumerate(choices)
    ]
    if is_recoded:
        _keep_points(asking, key, options, values, ordered)
    elif values:
        asking.variables[key] = Variable(points=_points_as_listed(options))
    shuffling = {"shuffle_options": True} if shuffled else {}
    asking.ask(key, wording, Kind.CHOICE, options=options, ordered=ordered, **shuffling, **fields)
    asking.placed.chosen[row] = key
    for code, choice in enumerate(choices, start=1):
        asking.placed.selected[*row, choice.id] = Condition(key=key, codes=(code,))


def ask_box(asking: Asking, choice: Choice, owner: Condition, group: str = "") -> None:
    """The box beside a choice such as "Other", if it has one."""
    if flag(choice.given.get("TextEntry")):
        asking.placed.entered[choice.id,] = asking.ask(
            asking.key(f"{choice.id}_TEXT"),
            choice.label,
            Kind.SHORT_TEXT,
            box_for=owner,
            group=group,
            required=flag(choice.given.get("TextEntryForceResponse")),
        )
        if choice.given.get("TextEntryValidation"):
            asking.entry.change(Topic.VALIDATION, "The box beside a choice now takes any text.")


def with_headings(asking: Asking, choices: list[Choice]) -> list[Choice]:
    """Words that Qualtrics spreads above a scale join the labels of the steps beneath them."""
    headings = [one.label for one in listed(asking, asking.given.get("ColumnLabels"))]
    if not any(headings):
        return choices
    gaps = len(headings) - 1
    if not gaps or (len(choices) - 1) % gaps or len(choices) < len(headings):
        lost = " / ".join(filter(None, headings))
        # A single heading spans the whole scale, so it stands where it stood.
        note = asking.entry.change if gaps else asking.entry.mention
        note(Topic.LAYOUT, f"The words above its scale now follow its wording: {lost}")
        asking.stem = f"{asking.stem}\n\n{lost}".strip()
        return choices
    joined = list(choices)
    for place, heading in enumerate(headings):
        index = place * (len(choices) - 1) // gaps
        joined[index] = with_words(choices[index], heading)
    return joined


def with_words(choice: Choice, words: str) -> Choice:
    return replace(choice, label=" – ".join(filter(None, dict.fromkeys([choice.label, words]))))


def _labels(asking: Asking, choices: list[Choice]) -> list[str]:
    if not all(choice.label for choice in choices):
        asking.entry.change(Topic.LAYOUT, "Options without a label show their place in the list.")
    return [choice.label or str(place) for place, choice in enumerate(choices, start=1)]


def _reads_as_scale(labels: list[str]) -> bool:
    """
    >>> _reads_as_scale(["Never", "Now and then", "Always"]), _reads_as_scale(["Cat", "Dog", "Eel"])
    (True, False)
    """
    found = [re.match(r"[$€£]?(-?\d+)\b", label) for label in labels]
    numbers = [int(one[1][:15]) for one in found if one]
    runs_one_way = sorted(set(numbers)) in (numbers, numbers[::-1])
    is_numbered = len(numbers) >= max(len(labels) - 2, LEAST_STEPS) and runs_one_way
    is_short = all(len(label) < 60 or NUMBERED_LABEL.fullmatch(label) for label in labels)
    return is_short and (is_numbered or all(DEGREE.search(labels[end]) for end in (0, -1)))


def _values(asking: Asking, choices: list[Choice], labels: list[str], recodes: Table) -> list[str]:
    """What Qualtrics exports, where PerSense must export the same. Otherwise it is empty."""
    usual = values_from_labels(dict(enumerate(labels, start=1)))
    exported = [usual.get(code, str(code)) for code in range(1, len(choices) + 1)]
    values = [text(recodes.get(choice.id)).strip() or choice.id for choice in choices]
    if values == exported:
        return []
    if recodes:
        return values
    # Without recodes Qualtrics exports its choices' IDs, which only tell in what order they were
    # typed. They stay only where its data would otherwise be imported as other options.
    pairs = zip(values, exported, strict=True)
    if not usual and any(theirs != ours and theirs in exported for theirs, ours in pairs):
        asking.entry.mention(
            Topic.SCORING,
            f"Exports give its options as {_few(values)}, as Qualtrics did. Scores count from 1.",
        )
        return values
    asking.entry.mention(
        Topic.SCORING,
        f"Exports give its options as {_few(exported)}, where Qualtrics gave {_few(values)}.",
    )
    return []


def _points_as_listed(options: list[Option]) -> OptionPoints:
    places = count(1)
    return {option.code: None if option.declines else next(places) for option in options}


def _few(values: list[str]) -> str:
    return ", ".join(values[:12]) + "…" * (len(values) > 12)


def _keep_points(
    asking: Asking, key: str, options: list[Option], values: list[str], ordered: bool
) -> None:
    """Recodes that repeat or do not rise cannot be read from the options, so they are scored."""
    points = {
        option.code: None if option.declines else number(value)
        for option, value in zip(options, values, strict=False)
    }
    worth = [points[option.code] for option in options if values and not option.declines]
    numbers = [one for one in worth if one is not None]
    repeats = len(set(values)) < len(values)
    is_scored = bool(numbers) and numbers == worth and max(map(abs, numbers)) <= MAX_POINTS
    if is_scored and (repeats or (ordered and numbers != sorted(numbers))):
        asking.variables[key] = Variable(points=points)
    if repeats:
        kept = " The recodes are kept as their points." if is_scored else ""
        detail = f"Some options share a recode ({_few(values)}), but exports tell them apart.{kept}"
        asking.entry.change(Topic.SCORING, detail)
