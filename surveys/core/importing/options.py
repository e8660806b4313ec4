"""A column's answers as options, in order where they have one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from surveys.core.codes import MAX_CODE
from surveys.core.importing.answers import Answers, too_many
from surveys.core.importing.vocabularies import Vocabulary, closest_vocabulary, level_of
from surveys.core.question import Option
from surveys.core.steps import DECLINES
from surveys.core.tables.spelling import as_number

CODES_BY_SPELLING = {str(code): code for code in range(1, MAX_CODE + 1)}


@dataclass(frozen=True)
class Step:
    """An option that has no code yet."""

    value: str
    label: str
    declines: bool = False
    # Only on a scale's steps.
    points: float | None = None
    missing_code: bool = False


def number_steps(
    answers: Answers, scale: Sequence[int], labels: Mapping[str, str], *, keep_spelling: bool
) -> list[Step]:
    """`keep_spelling` leaves "1 - Never" as it is; otherwise it becomes 1, with that label."""
    values = (str(step) for step in scale if str(step) not in answers.declined)
    steps = {float(v): Step(v, labels.get(v) or v, points=float(v)) for v in values}
    for value, number in answers.numbers.items():
        spelling = answers.spellings[value]
        plain = as_number(value) is not None
        kept = spelling if plain or keep_spelling else str(int(number))
        steps[number] = Step(kept, labels.get(value) or spelling, points=number)
    return [steps[number] for number in sorted(steps)] + _off_scale(answers)


def word_levels(
    answers: Answers, context: Mapping[Vocabulary, int] | None = None
) -> tuple[Vocabulary, dict[int, str]] | None:
    """The vocabulary of a column that holds rating words only, and its words by level."""
    if answers.numbers or not answers.words:
        return None
    vocabulary, unplaced = closest_vocabulary(answers.words, context)
    if unplaced:
        return None
    levels = {level_of(vocabulary, word) or 0: answers.spellings[word] for word in answers.words}
    return vocabulary, levels


def given_steps(answers: Answers, order: Sequence[str]) -> list[Step]:
    """In this order, from low to high. Rising numbers are their own points; others count from 1."""
    given = {answers.form(word): word for word in order}
    for value in answers.counts:
        if value not in given and value not in answers.off_scale:
            raise answers.error(value, "the order given for that column does not have it")
    spellings = [answers.spellings.get(value, word) for value, word in given.items()]
    numbers = [number for number in map(as_number, given) if number is not None]
    rising = len(numbers) == len(given) and numbers == sorted(numbers)
    points = numbers if rising else range(1, len(given) + 1)
    steps = [Step(word, word, points=worth) for word, worth in zip(spellings, points, strict=True)]
    return steps + [step for step in _off_scale(answers) if answers.form(step.value) not in given]


def labelled(answers: Answers, steps: Sequence[Step], labels: Mapping[str, str]) -> list[Step]:
    """With the labels that the file gives their values, as SPSS may for codes like Y and N."""
    return [replace(one, label=labels.get(answers.form(one.value)) or one.label) for one in steps]


def unordered_steps(answers: Answers, labels: Mapping[str, str]) -> list[Step]:
    """Numbers, then words by the alphabet, so that the order of the rows makes no difference."""
    numbers = sorted(answers.numbers, key=answers.numbers.__getitem__)
    return [
        Step(
            answers.spellings[value],
            labels.get(value) or answers.spellings[value],
            declines=value in answers.declined or bool(DECLINES.fullmatch(value)),
        )
        for value in (*numbers, *sorted(answers.words), *answers.off_scale)
    ]


def as_options(
    answers: Answers, steps: Sequence[Step], existing: Sequence[Option] = ()
) -> tuple[Option, ...]:
    """Give the steps codes. Existing options keep theirs; whole numbers are their own."""
    if len(steps) > MAX_CODE:
        raise too_many(answers.column, len(steps))
    kept = {answers.form(option.value): option for option in existing}
    free = dict(CODES_BY_SPELLING)
    for option in existing:
        del free[str(option.code)]
    new = [step for step in steps if answers.form(step.value) not in kept]
    own = [step.value for step in new if not step.declines]
    codes = {value: free.pop(value) for value in own} if all(v in free for v in own) else {}
    for step in new:
        code = codes.get(step.value) or free.pop(next(iter(free)))
        source_value = None if step.value == str(code) else step.value
        kept[answers.form(step.value)] = Option(
            code=code,
            label=step.label,
            source_value=source_value,
            declines=step.declines,
            missing_code=step.missing_code,
        )
    return tuple(kept[answers.form(step.value)] for step in steps)


def _off_scale(answers: Answers) -> list[Step]:
    labels = answers.spellings | answers.declined
    return [Step(answers.spellings[v], labels[v], declines=True) for v in answers.off_scale]
