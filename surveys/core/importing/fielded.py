"""Keeping missing codes in a study that participants answer, as options that nobody is offered."""

from collections.abc import Collection, Mapping

from surveys.core.codes import NUMBER_GIVEN
from surveys.core.editing.arranging import with_questions
from surveys.core.importing.missing import MissingCodes
from surveys.core.question import Option, Question, Role
from surveys.core.questionnaire import Questionnaire
from surveys.core.rescoring import with_points
from surveys.core.tables import Source
from surveys.core.tables.cells import distinct
from surveys.core.tables.spelling import NO_VALUE, as_number, canonical


def with_options_for_codes(
    questionnaire: Questionnaire,
    source: Source,
    known: Mapping[str, Question],
    missing: MissingCodes,
    published: Mapping[str, Question],
) -> Questionnaire:
    """`known` is by column. `published` has every option that a question ever had, by its key."""
    wanted = _codes_in_cells(source, known, missing)
    questions, scoring, points = [], questionnaire.scoring, {}
    scored = scoring.first_scales()
    for question in questionnaire.questions:
        # A repeat must have the options of its original.
        original = question.repeats or question.key
        before = published.get(original, question).options
        if added := _new_options(question, wanted.get(original, {}), before):
            question = question.replace(options=(*question.options, *added))
            if question.key in scored:
                own = scoring.variable(question.key).points
                points[question.key] = {option.code: None for option in added} | own
        questions.append(question)
    if tuple(questions) == questionnaire.questions:
        return questionnaire
    extended = with_questions(questionnaire, questions)
    return extended.with_scoring(with_points(scoring, scoring.scales, points))


def _codes_in_cells(
    source: Source, known: Mapping[str, Question], missing: MissingCodes
) -> dict[str, dict[str, str]]:
    """By question key: each code's label, by its value."""
    codes = {
        column: codes
        for column, question in known.items()
        if question.on_page and question.role is not Role.TEXT
        if (codes := missing.of(column, question) - NO_VALUE)
    }
    # The rows of a matrix get the same options, so that they are still edited together.
    found: dict[str, dict[str, str]] = {}
    for column in codes:
        spellings = found.setdefault(known[column].group or known[column].key, {})
        for cell in distinct(source.cells[column])[1]:
            if (value := canonical(cell)) in codes[column]:
                spellings.setdefault(value, cell if as_number(value) is None else value)
    wanted: dict[str, dict[str, str]] = {}
    for column in codes:
        question, labels = known[column], source.value_labels.get(column, {})
        wanted.setdefault(question.repeats or question.key, {}).update(
            (spelling, labels.get(value) or spelling)
            for value, spelling in found[question.group or question.key].items()
            if value in codes[column]
        )
    return wanted


def _new_options(
    question: Question, labels: Mapping[str, str], published: Collection[Option]
) -> list[Option]:
    present = {canonical(text) for one in question.options for text in _spellings(question, one)}
    earlier = {canonical(one.value): one for one in published if one.missing_code}
    taken = {option.code for option in (*published, *question.options)}
    free = (code for code in range(1, NUMBER_GIVEN) if code not in taken)
    new = sorted(value for value in labels if canonical(value) not in present)
    return [
        earlier.get(canonical(value))
        or Option(
            code=code, label=labels[value], source_value=value, declines=True, missing_code=True
        )
        for value, code in zip(new, free, strict=False)
    ]


def _spellings(question: Question, option: Option) -> tuple[str, str]:
    """A number's option is never named by its code, which would pass for an answer."""
    return option.label, (option.source_value or "") if question.is_number else option.value
