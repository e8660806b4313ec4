"""What means "no answer" in each column. A code is stored as an option, so it can be undone."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from surveys.core.codes import MAX_CODE
from surveys.core.errors import InputError, Message, Note
from surveys.core.importing import options
from surveys.core.importing.advice import column_advice, column_list, missing_code_advice
from surveys.core.importing.answers import Answers
from surveys.core.importing.joining import ON_SCORING_PAGE
from surveys.core.importing.number_steps import likely_missing_code
from surveys.core.importing.options import Step
from surveys.core.importing.plan import Plan
from surveys.core.question import Option, Question
from surveys.core.questionnaire import as_read
from surveys.core.scoring import Scoring
from surveys.core.tables import Source
from surveys.core.tables.cells import missing_values, option_codes
from surveys.core.tables.columns import list_names
from surveys.core.tables.spelling import canonical


@dataclass(frozen=True)
class MissingCodes:
    """All values are in canonical form."""

    plan: Plan
    # What the survey tool writes for a skipped question.
    of_tool: Collection[str]
    # By question key: what earlier imports were told.
    remembered: Mapping[str, Collection[str]]

    def given(self, column: str) -> tuple[str, ...]:
        """As the user spelt them."""
        real = self.real(column)
        general = (value for value in self.plan.missing if canonical(value) not in real)
        return (*general, *self.plan.column_missing.get(column, ()))

    def real(self, column: str) -> set[str]:
        return missing_values(self.plan.real_answers.get(column))

    def of(self, column: str, known: Question | None = None) -> set[str]:
        implied = missing_values(self.of_tool) - self.real(column)
        if known:
            earlier = missing_values(self.remembered.get(known.key)) - self.real(column)
            implied = (implied | earlier) - set(() if known.is_number else option_codes(known))
            implied |= {canonical(one.value) for one in known.options if one.missing_code}
        return implied | missing_values(self.given(column))


@dataclass(frozen=True)
class Blanked:
    """The cells of one column that hold one value, and count as no answer."""

    column: str
    value: str
    cells: int


def blanked_cells(
    columns: Mapping[str, Answers], questions: Mapping[str, Question], scoring: Scoring
) -> list[Blanked]:
    """Missing codes, NA and options like "Don't know". Both mappings are by column."""
    blanked = []
    for column, question in questions.items():
        if not (answers := columns.get(column)):
            continue
        read = as_read(question, scoring.variable(question.key)).options
        undone = {canonical(one.value) for one in read if one.missing_code and not one.declines}
        declined = {answers.form(one.value) for one in read if one.declines}
        counts = {v: n for v, n in (answers.missing + answers.no_value).items() if v not in undone}
        counts |= {v: n for v, n in answers.counts.items() if n and v in declined}
        blanked += [Blanked(column, answers.spellings[v], n) for v, n in counts.items()]
    return blanked


def check_real_answers(known: Question, real: Collection[str], scoring: Scoring) -> None:
    """One value cannot be an answer for this file's people and none for the earlier ones."""
    for option in as_read(known, scoring.variable(known.key)).options:
        if option.missing_code and option.declines and canonical(option.value) in real:
            raise InputError(
                f"The study reads {option.value} in {known.key} as no answer. Make it an answer "
                f"{ON_SCORING_PAGE} first, which holds for the earlier people too."
            )


def with_missing_codes(
    listed: Sequence[Option],
    answers: Answers,
    labels: Mapping[str, str],
    *,
    given: Collection[str] = (),
    published: Sequence[Option] = (),
) -> tuple[Option, ...]:
    """Add an option for each code in the column, and for those `given` that a later file may hold.

    `published` are the options of all the question's versions, whose codes are taken.
    """
    values = {canonical(value): value for value in given}
    values |= {value: answers.spellings[value] for value in _coded_cells(answers)}
    taken = {option.code: option for option in (*published, *listed)}
    present = {canonical(option.value) for option in listed}
    steps = [
        Step(spelling, labels.get(value) or spelling, declines=True, missing_code=True)
        for value, spelling in sorted(values.items())
        if value not in present
    ]
    room = MAX_CODE - len(taken)
    added = options.as_options(answers, steps[:room], list(taken.values()))
    # A value that an earlier version had as a real option stays one.
    return (*listed, *(option for option in added if option.missing_code))


def without_coded_steps(steps: Sequence[Step], answers: Answers) -> list[Step]:
    """A step inside a scale, such as an undecided 3, becomes no answer if the user says so."""
    points = [step.points for step in steps if step.points is not None]
    ends = min(points), max(points)
    return [
        replace(step, points=None, declines=True, missing_code=True)
        if canonical(step.value) in answers.missing and step.points not in ends
        else step
        for step in steps
    ]


def left_empty(
    question: Question, answers: Answers, missing: Collection[str], scoring: Scoring
) -> set[str]:
    """The missing codes that name no option. One that names a real answer would erase it."""
    if not missing:
        return set()
    codes = option_codes(question)
    read = as_read(question, scoring.variable(question.key))
    real = {option.code for option in read.substantive_options if not option.missing_code}
    for value in (value for value in answers.missing if codes.get(value) in real):
        spelling = answers.spellings[value]
        raise InputError(
            f"In {answers.name}, {spelling} is one of the question's answers, so it cannot also "
            "be a code for no answer. If it is no answer for anybody, import it, and then say so "
            f"{ON_SCORING_PAGE}.",
            column_advice(
                "Give the code only to the other columns, or", "answer", answers.name, spelling
            ),
        )
    return set(missing) - codes.keys()


def missing_code_notes(
    source: Source, columns: Collection[Answers], scored: Collection[str]
) -> list[Note]:
    """Doubts either way: a code that was kept as an answer, or an answer taken for a code."""
    notes: list[Note] = []
    found = {one.name: likely_missing_code(one) for one in columns if one.name not in scored}
    for code in filter(None, dict.fromkeys(found.values())):
        names = [name for name in found if found[name] == code]
        advice = missing_code_advice(column_list(source.cells.columns, names), code)
        notes.append(Message(f"{code} is kept as an answer in {list_names(names)}.", advice))
    many = max(10, len(source.cells) / 5)
    if erased := [one.name for one in columns if max(one.missing.values(), default=0) > many]:
        notes.append(
            f"In {list_names(erased)}, many cells hold a value that is read as no answer. "
            "Check that it is not a real answer there."
        )
    for one in filter(_may_answer_na, columns):
        value, count = one.no_value.most_common(1)[0]
        if count >= len(source.cells) / 20:
            word, share = one.spellings[value], f"{count:,} of {len(source.cells):,}"
            advice = column_advice("If it is an answer,", "answer", one.name, word)
            notes.append(Message(f"In {one.name}, {word} is read as no answer ({share}).", advice))
    return notes


def _coded_cells(answers: Answers) -> list[str]:
    return [*answers.missing, *(answers.no_value if _may_answer_na(answers) else ())]


def _may_answer_na(answers: Answers) -> bool:
    """Among names, NA may be North America or Namibia. Among numbers or ratings it cannot."""
    return bool(answers.no_value and answers.words) and not options.word_levels(answers)
