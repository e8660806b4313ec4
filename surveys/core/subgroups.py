"""Who in a dataset meets a condition. It may name questions, numbers and scales."""

import math
from functools import cache

import numpy as np

from surveys.core.codes import UNANSWERED, written
from surveys.core.conditions import ORDERINGS, Answer, Condition, Operator, number_or_nan
from surveys.core.dataset import Dataset
from surveys.core.errors import InputError
from surveys.core.expressions import read_condition, write_condition
from surveys.core.kinds import Kind, Storage
from surveys.core.piping import piped_keys
from surveys.core.question import TICKED
from surveys.core.questionnaire import Questionnaire
from surveys.core.scores import score_of

# So that a mean of 3 that was added up as 2.9999999999999996 is at least 3.
SCORE_DECIMALS = 9
# Kleene's logic: "and" is the least, "or" the greatest, and "not" the negative.
FALSE, UNKNOWN, TRUE = -1, 0, 1


def who_meets(dataset: Dataset, condition: Condition) -> np.ndarray:
    """A flag for each person. As in R, a comparison with no answer is neither true nor false.

    So someone who gave no gender, or declined to, is in neither `gender == "Man"` nor its opposite.
    """
    check_subgroup(condition, dataset.questionnaire)
    answers = cache(lambda key: _distinct_answers(dataset, key))

    def truth(part: Condition) -> np.ndarray:
        if part.parts:
            join = np.min if part.operator is Operator.ALL else np.max
            joined = join([truth(one) for one in part.parts], axis=0)
            return -joined if part.negated else joined
        # It is worked out once for each pattern of answers that occurs.
        keys = sorted(part.question_keys())
        pattern = np.zeros(len(dataset), dtype=np.intp)
        for distinct, which in map(answers, keys):
            _, examples, pattern = np.unique(
                pattern * len(distinct) + which, return_index=True, return_inverse=True
            )
        seen = ({key: answers(key)[0][answers(key)[1][row]] for key in keys} for row in examples)
        truths = [_truth_of(part, one, dataset.questionnaire) for one in seen]
        return np.array(truths, dtype=np.int8)[pattern]

    return truth(condition) == TRUE


def _truth_of(leaf: Condition, answers: dict[str, Answer], questionnaire: Questionnaire) -> int:
    def is_missing(key: str) -> bool:
        code = answers[key].code
        options = questionnaire.question(key).options if code else ()
        declined = any(one.declines and one.code == code for one in options)
        return code not in leaf.codes and (declined or not (code or answers[key].text))

    if leaf.operator not in (Operator.ANSWERED, Operator.SHOWN) and any(map(is_missing, answers)):
        return UNKNOWN
    if leaf.operator in ORDERINGS and not all(_is_number(one.text) for one in answers.values()):
        return UNKNOWN
    return TRUE if leaf.holds(answers.__getitem__) else FALSE


def read_subgroup(text: str, questionnaire: Questionnaire) -> Condition | None:
    """As typed, like `age >= 18 and N > 3`. An empty text stands for everyone."""
    if not text.strip():
        return None
    condition = read_condition(text, {one.key: one for one in questionnaire.questions})
    check_new_subgroup(condition, questionnaire)
    return condition


def write_subgroup(condition: Condition, questionnaire: Questionnaire) -> str:
    """With labels, or with codes where an option has gone from the draft since."""
    offered = {one.key: one for one in questionnaire.questions}
    for leaf in condition.leaves():
        if leaf.key in offered and not offered[leaf.key].labels.keys() >= set(leaf.codes):
            del offered[leaf.key]
    return write_condition(condition, offered)


def check_subgroup(condition: Condition, questionnaire: Questionnaire) -> None:
    """Refuse what would quietly match nobody."""
    scales = {scale.key for scale in questionnaire.scales}
    for leaf in condition.leaves():
        for key in sorted(leaf.question_keys()):
            if key not in questionnaire.positions and key not in scales:
                raise InputError(f"This study has no question or scale {key!r}.")
            if (
                key in questionnaire.positions
                and questionnaire.question(key).storage is Storage.TEXT
            ):
                raise InputError(f"{key!r} is free text, so people cannot be selected by it.")
        question = questionnaire.question(leaf.key) if leaf.key in questionnaire.positions else None
        labels = question.labels if question else {}
        if not labels.keys() >= set(leaf.codes):
            raise InputError(f"The condition names an option that {leaf.key!r} does not have.")
        is_choice = question is not None and question.storage is Storage.CODE
        if leaf.operator in ORDERINGS and is_choice and not any(map(_is_number, labels.values())):
            raise InputError(
                f"The answers to {leaf.key!r} are words, which are not above or below anything. "
                f'List those that you mean, like: {leaf.key} in ["{next(iter(labels.values()))}"]'
            )
        compares = leaf.operator in ORDERINGS or (leaf.operator is Operator.EQUALS and not labels)
        if compares and not (_is_number(leaf.value) or piped_keys(leaf.value)):
            raise InputError(f"{leaf.key!r} is compared with “{leaf.value}”, which is no number.")


def check_new_subgroup(condition: Condition, questionnaire: Questionnaire) -> None:
    """Also refuse what would quietly miss some people, as `children >= 2` does with “3 or more”.

    One that was saved before such an option was added stays in force.
    """
    check_subgroup(condition, questionnaire)
    compared = (leaf.question_keys() for leaf in condition.leaves() if leaf.operator in ORDERINGS)
    for key in sorted(questionnaire.positions.keys() & set().union(*compared)):
        if words := questionnaire.question(key).word_labels:
            raise InputError(
                f"The answer “{words[0]}” to {key!r} is no number, so it is not above or below "
                f'anything. List the answers that you mean, like: {key} in ["{words[0]}"]'
            )


def _is_number(text: str) -> bool:
    return not math.isnan(number_or_nan(text))


def _distinct_answers(dataset: Dataset, key: str) -> tuple[list[Answer], np.ndarray]:
    """The different answers that were given, and which of them is each person's."""
    questionnaire = dataset.questionnaire
    if key not in questionnaire.positions:
        scale = next(one for one in questionnaire.scales if one.key == key)
        questions, labels = questionnaire.items_of(scale), {}
        codes = np.full(len(dataset), UNANSWERED)
        numbers = score_of(dataset, scale).round(SCORE_DECIMALS)
    else:
        question = questionnaire.question(key)
        questions, codes = [question], dataset.column(key)
        labels = {TICKED: question.text} if question.kind is Kind.TICK else question.labels
        numbers = dataset.numbers.get(key, np.full(len(dataset), np.nan))
    shown = dataset.count_shown(questions) > 0
    _, number_rank = np.unique(numbers, return_inverse=True)
    _, examples, which = np.unique(
        (number_rank * 256 + codes) * 2 + shown, return_index=True, return_inverse=True
    )
    given = zip(*(part[examples].tolist() for part in (shown, codes, numbers)), strict=True)
    return [
        Answer(was_shown, code, labels.get(code, "") if math.isnan(number) else written(number))
        for was_shown, code, number in given
    ], which
