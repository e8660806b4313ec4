from collections import Counter
from collections.abc import Mapping
from itertools import groupby, pairwise
from typing import Any

import tomli_w

from surveys.core.conditions import Condition
from surveys.core.editing import WORDING
from surveys.core.expressions import write_condition
from surveys.core.frozen import first_repeated
from surveys.core.history import History
from surveys.core.kinds import Kind
from surveys.core.question import TICK_OPTIONS, Option, Question
from surveys.core.questionnaire import Questionnaire
from surveys.core.scoring import Scale
from surveys.core.steps import declines
from surveys.core.study_file.groups import write_group
from surveys.core.study_file.scoring import write_scoring
from surveys.core.study_file.shape import implied_order, implied_role

# Options become a named scale once this many questions share them.
SHARED_BY = 3


def write_questionnaire(questionnaire: Questionnaire, history: History | None = None) -> str:
    """Reads back the same, into a new study or into the one that has this `history`."""
    history = history or History()
    scoring = questionnaire.scoring.restricted(questionnaire.positions)
    first_scales = scoring.first_scales()
    document = questionnaire.model_dump(include={*WORDING, "inventory"}, exclude_none=True)
    if questionnaire.sections:
        del document["item_instructions"]
    document |= {"markdown": True} if questionnaire.markdown else {}
    document |= {"phrases": questionnaire.phrases} if questionnaire.phrases else {}
    by_key = {question.key: question for question in questionnaire.questions}
    written = {key: _options(question, history, by_key) for key, question in by_key.items()}
    uses = Counter(repr(options) for options in written.values() if options)
    shared = [options for options, count in uses.items() if count >= SHARED_BY]
    names = {options: f"scale_{number}" for number, options in enumerate(shared, start=1)}
    scales = {names[repr(one)]: one for one in written.values() if repr(one) in names}
    document |= write_scoring(questionnaire.with_scoring(scoring))
    if scales:
        document["scales"] = scales
    if questionnaire.sections:
        document["sections"] = [
            one.as_stored() | _conditions(by_key, show_if=one.show_if)
            for one in questionnaire.sections
        ]
    if questionnaire.randomisers:
        document["randomisers"] = [one.as_stored() for one in questionnaire.randomisers]
    entries = {
        key: _entry(question, by_key, written[key], names, first_scales.get(key))
        for key, question in by_key.items()
    }
    for before, question in pairwise(questionnaire.questions):
        if question.section == before.section:
            entries[question.key].pop("section", None)
    document["questions"] = []
    for group, run in groupby(questionnaire.questions, questionnaire.group_of):
        rows = [entries[question.key] for question in run]
        document["questions"] += [write_group(group, rows, by_key)] if group else rows
    # A string of several lines would lose its carriage returns.
    return tomli_w.dumps(document, multiline_strings="\\r" not in repr(document))


def _conditions(questions: Mapping[str, Question], **named: Condition | None) -> dict[str, str]:
    return {name: write_condition(one, questions) for name, one in named.items() if one}


def _entry(
    question: Question,
    questions: Mapping[str, Question],
    options: list[Any],
    scales: dict[str, str],
    scored_on: Scale | None,
) -> dict[str, Any]:
    entry = question.model_dump(
        mode="json", exclude_defaults=True, exclude={"options", "ordered", "group"}
    )
    if scored_on:
        entry["trait"] = scored_on.key
        entry |= {"reverse": True} if question.key in scored_on.reversed else {}
    entry["role"] = question.role.value
    if question.role is implied_role(
        question.kind, bool(scored_on), question.repeats, question.expected
    ):
        del entry["role"]
    original = questions[question.repeats] if question.repeats else None
    if original and original.text == question.text:
        del entry["text"]
    if options and not (original and original.options == question.options):
        scale = scales.get(repr(options))
        entry |= {"scale": scale} if scale else {"options": options}
    implied = implied_order(question.role, bool(scored_on), "scale" in entry)
    if question.ordered != (original.ordered if original else implied):
        entry["ordered"] = question.ordered
    if question.expected is not None:
        entry["expected"] = question.labels[question.expected]
    entry |= _conditions(
        questions, show_if=question.show_if, valid_if=question.valid_if, box_for=question.box_for
    )
    return entry


def _options(question: Question, history: History, questions: Mapping[str, Question]) -> list[Any]:
    """Plain labels wherever reading them would give the same codes again."""
    if question.kind is Kind.TICK and question.options == TICK_OPTIONS:
        return []
    unnumbered = [(None, option.label) for option in question.options]
    implied = not first_repeated(question.labels.values()) and all(
        known.assign_codes(question.key, unnumbered) == list(question.labels)
        for known in (history, History())
    )
    return [_option(option, questions, with_code=not implied) for option in question.options]


def _option(
    option: Option, questions: Mapping[str, Question], *, with_code: bool
) -> str | dict[str, Any]:
    entry: dict[str, Any] = {"code": option.code} if with_code else {}
    entry["label"] = option.label
    if option.source_value is not None:
        entry["value"] = option.source_value
    if option.missing_code:
        entry["missing_code"] = True
    if option.declines != (option.missing_code or declines(option.label)):
        entry["declines"] = option.declines
    if option.screens_out:
        entry["screens_out"] = True
    if option.pinned:
        entry["pinned"] = True
    entry |= _conditions(questions, when=option.when)
    return entry if len(entry) > 1 else option.label
