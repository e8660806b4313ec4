"""Rules that exclude by an answer, a number, a score or a condition, such as an age under 18."""

import numpy as np

from surveys.core.careless.rules import Rules
from surveys.core.conditions import Condition
from surveys.core.dataset import Dataset
from surveys.core.describing import describe
from surveys.core.errors import InputError
from surveys.core.questionnaire import Questionnaire
from surveys.core.subgroups import check_subgroup, who_meets

# Among a study's reasons for excluding, these are named by their words, after this.
PREFIX = "Answers: "


def broken_answer_rules(dataset: Dataset, rules: Rules) -> dict[str, np.ndarray]:
    """Who breaks each rule, by its words."""
    in_force = answer_rules(rules, dataset.questionnaire)
    return {words: who_meets(dataset, rule) for words, rule in in_force.items()}


def answer_rules(rules: Rules, questionnaire: Questionnaire) -> dict[str, Condition]:
    """Those that can be applied, by their words."""
    usable = (rule for rule in rules.answers if not _has_lapsed(rule, questionnaire))
    return {PREFIX + describe(rule, questionnaire): rule for rule in usable}


def lapsed_rules(rules: Rules, questionnaire: Questionnaire) -> list[str]:
    """In words, those whose scale, question or option has gone since. They exclude nobody."""
    lapsed = (rule for rule in rules.answers if _has_lapsed(rule, questionnaire))
    return [describe(rule, questionnaire) for rule in lapsed]


def _has_lapsed(rule: Condition, questionnaire: Questionnaire) -> bool:
    try:
        check_subgroup(rule, questionnaire)
    except InputError:
        return True
    return False
