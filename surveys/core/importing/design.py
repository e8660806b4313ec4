"""The questionnaire that a table implies, alone or together with a study's own."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from surveys.core.errors import InputError, Note
from surveys.core.frozen import first_repeated
from surveys.core.importing.matching import match_columns
from surveys.core.importing.plan import ANSWERS, ROLES, Plan, ScoringKey, Use
from surveys.core.importing.questions import QuestionBuilder, new_question
from surveys.core.importing.scoring import Keying, find_keying, key_of
from surveys.core.instruments import load_inventory
from surveys.core.question import IMPORTED, Question, Role
from surveys.core.questionnaire import MAX_QUESTIONS, Questionnaire
from surveys.core.rescoring import with_scales
from surveys.core.scoring import Scale, Scoring, Step
from surveys.core.steps import steps_of
from surveys.core.tables import Source
from surveys.core.tables.columns import list_names


@dataclass(frozen=True)
class Destination:
    """The study that a table goes into."""

    title: str
    questionnaire: Questionnaire | None = None
    # Participants answer this questionnaire, so a file must fit it and cannot change it.
    fielded: bool = False


@dataclass(frozen=True)
class Design:
    questionnaire: Questionnaire
    # By column.
    questions: dict[str, Question]
    notes: list[Note]


def known_questions(
    source: Source, columns: Collection[str], questionnaire: Questionnaire | None
) -> dict[str, Question]:
    """The study's question for each column that has its key or its wording."""
    if questionnaire is None:
        return {}
    # A repeat has its original's wording, which would leave that wording with two meanings.
    texts = {q.key: "" if q.role is Role.REPEAT else q.text for q in questionnaire.questions}
    matches = match_columns(source, columns, texts, keys_first=True)
    return {column: questionnaire[key] for column, key in matches.items()}


def design_questionnaire(
    source: Source, plan: Plan, target: Destination, missing: Collection[str]
) -> Design:
    columns = [column for column in source.cells.columns if plan.uses.get(column) in ROLES]
    known = known_questions(source, columns, target.questionnaire)
    items = [column for column in columns if plan.uses[column] is Use.ITEM]
    scoring = find_keying(source, items, plan) if set(items) - set(known) else Keying()
    if target.questionnaire:
        known |= _same_items(scoring, target.questionnaire, known)
    new = [column for column in columns if column not in known]
    if target.fielded and new:
        raise InputError(
            f"The study has no question for {list_names(new)}. Name each column after its "
            "question's key, leave it out, or import the file as a new study."
        )
    # An inventory's items and a fielded study's questions have all the options they can have.
    growing = [
        column
        for column in columns
        if (plan.uses[column] in ANSWERS if column in new else _may_grow(known[column], target))
    ]
    before = target.questionnaire.scoring if target.questionnaire else Scoring()
    keys = {column: key for column, key in scoring.keys.items() if column not in known}
    keys |= {column: key for column, item in known.items() if (key := key_of(item, before))}
    builder = QuestionBuilder(source, plan, growing, missing, keys, known)
    texts = {name: new_question(source, name, Role.TEXT) for name in new if name not in growing}
    found = known | texts | builder.build()
    questions = {column: found[column] for column in columns if column in found}
    if not any(question.role is not Role.TEXT for question in questions.values()):
        raise InputError("None of the chosen columns holds answers. Choose at least one item.")
    notes = [*scoring.notes, *builder.notes]
    if (plan.keys or plan.inventory) and any(c in known and c not in keys for c in items):
        notes.append("Items that the study already has keep their scoring.")
    return Design(
        _scored(_assemble(questions, scoring, plan, target), questions, keys, scoring),
        questions,
        notes,
    )


def _may_grow(question: Question, target: Destination) -> bool:
    return not target.fielded and question.origin == IMPORTED and question.role is not Role.TEXT


def _same_items(
    scoring: Keying, questionnaire: Questionnaire, known: Mapping[str, Question]
) -> dict[str, Question]:
    """Columns that the inventory shows to be the study's items under another name."""
    taken = {question.key for question in known.values()}
    items = {
        item.text: item for item in questionnaire.with_role(Role.ITEM) if item.key not in taken
    }
    return {
        column: items.pop(key.text)
        for column, key in scoring.keys.items()
        if column not in known and key.text in items
    }


def _assemble(
    questions: Mapping[str, Question], scoring: Keying, plan: Plan, target: Destination
) -> Questionnaire:
    if key := first_repeated(question.key for question in questions.values()):
        raise InputError(f"Two columns would have the key {list_names([key])}. Rename one.")
    old = target.questionnaire
    if old and target.fielded:
        return old
    merged = {each.key: each for each in (*(old.questions if old else ()), *questions.values())}
    if len(merged) > MAX_QUESTIONS:
        raise InputError(f"A study can have at most {MAX_QUESTIONS:,} questions. Choose fewer.")
    if old:
        return old.replace(questions=tuple(merged.values()))
    return Questionnaire(
        title=target.title,
        inventory=plan.inventory if _is_whole_form(questions, scoring, plan) else None,
        questions=tuple(merged.values()),
    )


def _scored(
    questionnaire: Questionnaire,
    questions: Mapping[str, Question],
    keys: Mapping[str, ScoringKey],
    keying: Keying,
) -> Questionnaire:
    before, scales, points = questionnaire.scoring, [], {}
    for trait in dict.fromkeys([*keying.names, *(key.trait for key in keys.values())]):
        old = before.scale(trait)
        members = [
            (questions[c], key) for c, key in keys.items() if key.trait == trait and c in questions
        ]
        steps = {step.points: step for step in old.steps} if old else {}
        for item, _ in members:
            points[item.key] = (
                dict.fromkeys(item.labels) | item.points | before.variable(item.key).points
            )
            steps = {step.points: step for step in steps_of(item, points[item.key])} | steps
        if not members:
            continue
        if first_repeated(step.label for step in steps.values()):
            steps = {value: Step(label=f"{value:g}", points=value) for value in steps}
        scale = old or Scale(
            key=trait, name=keying.names[trait], steps=tuple(steps.values()), items=()
        )
        scales.append(
            scale.replace(
                steps=tuple(steps.values()),
                items=(*scale.items, *(item.key for item, _ in members)),
                reversed=(*scale.reversed, *(item.key for item, key in members if key.reverse)),
            )
        )
    return questionnaire.with_scoring(with_scales(before, scales, points))


def _is_whole_form(questions: Mapping[str, Question], scoring: Keying, plan: Plan) -> bool:
    """Norms hold only for all of an inventory's items, on its own scale."""
    if not plan.inventory:
        return False
    form = load_inventory(plan.inventory).items
    scale = list(form[0].points.values())
    return len(scoring.keys) == len(form) and all(
        column in questions and list(questions[column].points.values()) == scale
        for column in scoring.keys
    )
