"""Changing one block, with everything that refers to it."""

from collections.abc import Mapping

from surveys.core.editing import changed, taken_keys
from surveys.core.editing.blocks import Block, find_block
from surveys.core.editing.rewiring import Rewiring, require_unused
from surveys.core.errors import InputError
from surveys.core.frozen import first_repeated, unchecked
from surveys.core.history import History
from surveys.core.keys import key_problem, new_key
from surveys.core.kinds import Kind
from surveys.core.question import PURPOSES, Question, Role
from surveys.core.questionnaire import Questionnaire
from surveys.core.rescoring import following
from surveys.core.scoring import Scoring

COPIED_TO_REPEATS = ("text", "lead_in", "ordered", "required", "sensitive", "show_if", "layout")


def repeat_of(questionnaire: Questionnaire, key: str) -> Block:
    block = find_block(questionnaire, key)
    question = block.first
    if block.group or question.kind is not Kind.CHOICE:
        raise InputError("Only a single choice can be repeated.")
    copied = {name: getattr(question, name) for name in COPIED_TO_REPEATS}
    if group := questionnaire.group_of(question):
        copied |= {"text": questionnaire.full_text(question)}
        copied |= {"show_if": question.show_if or group.show_if}
    repeat = Question(
        key=f"{key[:400]}_again", role=Role.REPEAT, repeats=key, options=question.options, **copied
    )
    return Block(questions=(repeat,))


def revise(
    questionnaire: Questionnaire,
    key: str,
    revised: Block,
    history: History,
    renames: Mapping[str, str] | None = None,
) -> Questionnaire:
    """Put `revised` in the place of `key`. Conditions, pipes, repeats and the scoring follow it.

    `renames` gives the new keys of its rows and boxes. Options that it keeps must come with their
    old codes.
    """
    old = find_block(questionnaire, key)
    renames = {key: revised.key, **(renames or {})}
    _check_keys(revised, old, renames, taken_keys(questionnaire, history))
    wiring = Rewiring(questionnaire.markdown, {a: b for a, b in renames.items() if a != b})
    origins = {renames.get(question.key, question.key): question for question in old.questions}
    # Decided for the whole block, so that rows go on sharing their codes.
    is_published = any(row.key in history.questions for row in revised.rows)

    members, successors, scoring = [], {}, questionnaire.scoring
    for question in revised.within(old.first.section).questions:
        before = origins.get(question.key)
        codes = {code: code for code in question.labels}
        is_as_before = (
            before and before.key not in history.questions and list(codes) == list(before.labels)
        )
        if not is_published and not is_as_before:
            codes = _codes_without_gaps(question)
        members.append(_renumbered(question, codes))
        wiring.codes[question.key] = codes
        if before:
            wiring.codes[before.key] = codes
            wiring.labels[before.key] = _relabelled(before, question)
            successors[before.key] = before, members[-1]
            scoring = _scoring_after(scoring, before, members[-1], codes, history)
    if revised.group and not old.group:
        _require_no_scale(scoring, key)

    start, questions = questionnaire.positions[old.first.key], list(questionnaire.questions)
    questions[start : start + len(old.questions)] = members
    taken, removed = taken_keys(questionnaire, history) | revised.keys, old.keys - successors.keys()
    gone = {one.key for one in questions if one.repeats in removed}
    questions = [
        _following_original(one, successors, taken, wiring)
        for one in questions
        if one.key not in gone
    ]
    known = {**questionnaire.groups_by_key, revised.key: revised.group}
    groups = [known.get(name) for name in dict.fromkeys(one.group for one in questions)]
    edited = unchecked(
        wiring.applied(questionnaire),
        questions=[wiring.applied(question) for question in questions],
        groups=[wiring.applied(group) for group in groups if group],
        sections=[wiring.applied(section) for section in questionnaire.sections],
    )
    require_unused(edited, gone | (old.keys - revised.keys - renames.keys()))
    return changed(edited, scoring=scoring)


def _check_keys(revised: Block, old: Block, renames: Mapping[str, str], taken: set[str]) -> None:
    keys = [question.key for question in revised.questions] + [revised.key] * bool(revised.group)
    if repeated := first_repeated(key.lower() for key in keys if key not in old.keys):
        raise InputError(f"Two rows have the key {repeated!r}.")
    origins = {after: before for before, after in renames.items()}
    for key in keys:
        origin = origins.get(key, key if key in old.keys else None)
        if key != origin and (problem := key_problem(key, taken - {origin})):
            raise InputError(problem)


def _codes_without_gaps(question: Question) -> dict[int, int]:
    """While no answer depends on the codes, exports are easier to read without gaps in them.

    No-answer options count last, so that the steps count from 1.
    """
    if any(option.source_value for option in question.options):
        return {code: code for code in question.labels}
    ranked = sorted(question.options, key=lambda option: option.declines)
    return {option.code: place for place, option in enumerate(ranked, start=1)}


def _renumbered(question: Question, codes: Mapping[int, int]) -> Question:
    options = [option.replace(code=codes[option.code]) for option in question.options]
    return question.replace(options=options, expected=codes.get(question.expected or 0))


def _relabelled(before: Question, after: Question) -> dict[str, str | None]:
    kept = set(after.labels.values())
    return {
        label.strip().casefold(): after.labels.get(code)
        for code, label in before.labels.items()
        if label not in kept
    }


def _scoring_after(
    scoring: Scoring, before: Question, after: Question, codes: Mapping[int, int], history: History
) -> Scoring:
    if after.role in PURPOSES and after.storage is before.storage:
        return following(scoring, before, after, codes)
    _require_no_scale(scoring, before.key)
    if before.key in history.questions or before.key not in scoring.variables:
        return scoring
    variables = {key: one for key, one in scoring.variables.items() if key != before.key}
    return unchecked(scoring, variables=variables)


def _require_no_scale(scoring: Scoring, key: str) -> None:
    if scales := scoring.scales_of(key):
        raise InputError(
            f"{key!r} is an item of the scale {scales[0].key!r}, and could no longer be "
            "scored. Take it out of the scale first."
        )


def _following_original(
    repeat: Question,
    originals: Mapping[str, tuple[Question, Question]],
    taken: set[str],
    wiring: Rewiring,
) -> Question:
    """A repeat takes its original's options, and each setting that it had not made its own."""
    if not repeat.repeats or repeat.repeats not in originals:
        return repeat
    before, after = originals[repeat.repeats]
    if after.kind is not Kind.CHOICE:
        raise InputError(f"Only a single choice can be repeated. Drop {repeat.key!r} first.")
    key = repeat.key
    if after.key != before.key:
        key = wiring.keys[repeat.key] = new_key(f"{after.key} again", taken)
        taken.add(key)
    wiring.codes[repeat.key], wiring.labels[repeat.key] = (
        wiring.codes[before.key],
        wiring.labels[before.key],
    )
    shared = [name for name in COPIED_TO_REPEATS if getattr(repeat, name) == getattr(before, name)]
    copied = {name: getattr(after, name) for name in shared}
    return changed(repeat, key=key, options=after.options, **copied)
