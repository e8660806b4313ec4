"""The steps that a question's own options declare, and fitting options to a scale's steps."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence

from surveys.core.errors import InputError
from surveys.core.numbered_labels import NUMBERED_LABEL
from surveys.core.question import IMPORTED, Option, Question
from surveys.core.scoring import OptionPoints, Step
from surveys.core.tables.spelling import fold

# In English, and then in each language that participants' pages come in.
DECLINING = (
    r"(i )?((would )?(prefer|rather) not( to)? (say|answer|disclose)|decline to (answer|say))",
    r"(ich )?möchte (ich )?(lieber )?(nicht (sagen|(be)?antworten|angeben)|keine angaben? machen)",
    r"(lieber )?keine angaben?",
    r"pref(iero|erir[ií]a) no (decir|contestar|responder)(lo)?",
    r"(je )?(préfère ne pas|ne (souhaite|veux) pas) (répondre|(le )?(dire|préciser))",
    r"(eu )?prefiro não (dizer|responder|informar|declarar)",
    r"(答え|回答し|言い)(たくない|たくありません)|(答え|回答し)ない",
    r"我?不(愿意?|願意?|想|方?便)(透露|回答|说|說)|拒[绝絕]回答",
)
NOT_KNOWING = (
    r"(i )?(do not|don't) know",
    r"(ich )?wei(ß|ss) (ich |es )?nicht",
    r"no (lo )?sé|no sabe",
    r"(je )?ne sais pas|ne sait pas",
    r"(eu )?não sei|não sabe",
    r"(わ|分)か(らない|りません)",
    r"我?不知道",
)
DECLINES = re.compile(f"({'|'.join(DECLINING)})[.。]?")
# Off the scale, but a real option where the others have no order.
OFF_SCALE = re.compile("|".join([*NOT_KNOWING, "not applicable|does not apply|no answer"]))
RATED_VERB = re.compile(r"\b(appl(?=[yi])|know|weiss|sé|sabe|sai[st]|sei)|わか|分か|知道")


def declines(label: str) -> bool:
    """
    >>> declines("I would rather not say"), declines("Never")
    (True, False)
    """
    return bool(DECLINES.fullmatch(fold(label)))


def is_off_scale(label: str, among: Iterable[str] = ()) -> bool:
    """`among` is the labels of its list, which may show that it is a scale's lowest step.

    >>> is_off_scale("Does not apply"), is_off_scale("Does not apply", ["Applies fully"])
    (True, False)
    """
    if not OFF_SCALE.fullmatch(fold(label)):
        return declines(label) or fold(label) == "n/a"
    verb = RATED_VERB.search(fold(label))
    return not (verb and any(verb[0] in fold(one) and not is_off_scale(one) for one in among))


def check_steps(steps: Sequence[Step]) -> None:
    """Refuse typed steps that hold a no-answer option, which would stretch the scale.

    Some inventories do score "Not applicable" as 0.
    """
    labels, points = [step.label for step in steps], [step.points for step in steps]
    for step in steps:
        at_an_end = step.points != 0 and step.points in (min(points), max(points))
        if declines(step.label) or (at_an_end and is_off_scale(step.label, labels)):
            raise InputError(f"“{step.label}” counts as no answer, so leave it out of the steps.")


def declared_points(question: Question) -> OptionPoints:
    """What the options say that they are worth: their numbers, or else 1, 2, 3 from low to high.

    "Don't know" and its like count as no answer at either end of the list. In the middle they
    are a step.
    """
    steps = [option for option in question.substantive_options if not declines(option.label)]
    for end in (0, -1):
        while len(steps) > 1 and is_off_scale(steps[end].label, question.labels.values()):
            del steps[end]
    codes = [option.code for option in steps]
    # Codes that count down were typed that way, and exports show them.
    counts_down = codes == sorted(codes, reverse=True)
    ranks = range(len(steps), 0, -1) if counts_down else range(1, len(steps) + 1)
    points = _stated_numbers(question, steps) or map(float, ranks)
    return dict.fromkeys(question.labels) | dict(zip(codes, points, strict=True))


def steps_of(question: Question, points: OptionPoints | None = None) -> tuple[Step, ...]:
    """The question's options as the steps of a scale, from low to high."""
    points = declared_points(question) if points is None else points
    worth = {
        (question.labels[code], value): None for code, value in points.items() if value is not None
    }
    # An imported file may give several steps one label, such as "-".
    times = Counter(label for label, _ in worth)
    steps = (
        Step(label=label if times[label] == 1 else f"{label} ({value:g})", points=value)
        for label, value in worth
    )
    return tuple(sorted(steps, key=lambda step: step.points))


def match_steps(question: Question, steps: Sequence[Step]) -> OptionPoints:
    """The points of each option that names a step, by its label or else by its stated number.

    An option that names none is left out, for a person to settle. Position is never used.
    """
    by_label = {fold(step.label): step.points for step in steps}
    matched: OptionPoints = {}
    unmatched = []
    for option in question.options:
        if not option.declines and fold(option.label) in by_label:
            matched[option.code] = by_label[fold(option.label)]
        elif option.declines or is_off_scale(option.label, question.labels.values()):
            matched[option.code] = None
        else:
            unmatched.append(option)
    # Numbers say nothing where a label shows that they are not the steps' points.
    named = [option for option in question.options if matched.get(option.code) is not None]
    stated = zip(named, _stated_numbers(question, named), strict=False)
    if any(matched[option.code] != number for option, number in stated):
        return matched
    for option, number in zip(unmatched, _stated_numbers(question, unmatched), strict=False):
        if number in by_label.values():
            matched[option.code] = number
    return matched


def refit(
    question: Question, points: OptionPoints, before: Sequence[Step], after: Sequence[Step]
) -> OptionPoints:
    """Move a question's `points` to other steps. `before` is empty if it was in no scale.

    As in `match_steps`, an option whose place is in doubt is left out.
    """
    if tuple(before) == tuple(after):
        return match_steps(question, after) | points
    named = question.replace(options=[one.replace(declines=False) for one in question.options])
    then, now = match_steps(named, before), match_steps(named, after)
    moved = _moved_points(before, after)
    if any(
        now.get(code, moved[p]) != moved[p]
        for code, p in points.items()
        if p is not None and p in moved
    ):
        # The options' numbers contradict the steps that moved, so only labels are trusted.
        labels = {fold(step.label) for step in after}
        now = {code: now[code] for code in now if fold(question.labels[code]) in labels}
    fitted: OptionPoints = {}
    for option in question.options:
        code = option.code
        if code not in points:
            if option.declines or code in now:
                fitted[code] = None if option.declines else now[code]
        elif (worth := points[code]) is None:
            # No answer stays so, unless a step has been added that the option names.
            if not before or now.get(code) is None or then.get(code) is not None:
                fitted[code] = None
        elif worth in moved:
            fitted[code] = moved[worth]
        elif code in now and (not before or then.get(code) == worth):
            fitted[code] = now[code]
    return fitted


def _moved_points(before: Sequence[Step], after: Sequence[Step]) -> dict[float, float]:
    """New points by old, for the steps that are certainly the same ones."""
    by_label = {fold(step.label): step.points for step in after}
    pairs = {(step.points, by_label.get(fold(step.label))) for step in before}
    same_points = [step.points for step in before] == [step.points for step in after]
    if same_points and all(new in (old, None) for old, new in pairs):
        return {old: old for old, _ in pairs}
    times = Counter(old for old, _ in pairs)
    return {old: new for old, new in pairs if new is not None and times[old] == 1}


def _stated_numbers(question: Question, options: Sequence[Option]) -> list[float]:
    """A number for each option from a file's values or from the labels; else none."""
    # The codes of a question made here are only its options' places.
    if question.origin == IMPORTED or any(o.source_value for o in question.substantive_options):
        try:
            values = [float(option.value) for option in options]
        except ValueError:
            values = [math.nan]
        if all(map(math.isfinite, values)):
            return values
    found = [NUMBERED_LABEL.fullmatch(fold(option.label)) for option in options]
    return [float(match[1]) for match in found if match] if all(found) else []
