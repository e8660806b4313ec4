"""From indices to decisions: who breaks a rule, who deserves a look, and why, in words."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from surveys.core.careless.rules import Rules
from surveys.core.checks import SLIPS_TO_FAIL

# Under one in a hundred diligent simulated people reach it.
FLAG_SCORE = 3.5
FLAG_SPEED = 3.0
FLAG_SHORTEST_RUN = 10
FLAG_ANSWERED_SHARE = 0.5
# A part of the score is named as a reason from this many standard deviations.
NOTABLE_SIGNAL = 1.5

# In the order in which rules are applied: each person is counted under the first they break.
REASONS = {
    "failed_checks": "Failed the consistency checks",
    "answered_percent": "Too few items answered",
    "duplicates": "Same answers as another person",
    "seconds_per_answer": "Too fast",
    "longstring": "Long run of one answer",
    "careless_score": "High careless score",
}
# No rule can exclude on a sign of a bot.
FLAG_NAMES = REASONS | {"bot_signs": "Signs of a bot"}
RULE_WORDS = {
    "failed_checks": "Failed {} or more consistency checks",
    "answered_percent": "Answered under {}% of the items",
    "duplicates": "Gave exactly the same answers as an earlier person",
    "seconds_per_answer": "Took under {:g} s per answer",
    "longstring": "Gave one answer to {} or more items in a row",
    "careless_score": "Has a careless score of {:g} or more",
}
SIGNAL_WORDS = {
    "misfit": "the answers fit together poorly",
    "haste": "faster than most",
    "repetition": "the answers repeat",
}


def describe_rules(rules: Rules) -> dict[str, str]:
    """Each rule that is on, in words.

    >>> describe_rules(Rules())
    {'failed_checks': 'Failed 2 or more consistency checks'}
    """
    limits = {name: getattr(rules, name) for name in REASONS}
    return {name: RULE_WORDS[name].format(limit) for name, limit in limits.items() if limit}


def broken_rules(indices: Mapping[str, Any], rules: Rules) -> dict[str, Any]:
    """Who breaks each rule that is on. An index that is not computable breaks none."""
    tests = {
        "failed_checks": lambda limit: indices["failed_checks"] >= limit,
        "answered_percent": lambda limit: 100 * indices["answered_share"] < limit - 1e-9,
        "duplicates": lambda _: indices["earlier_duplicates"] > 0,
        "seconds_per_answer": lambda limit: indices["seconds_per_answer"] < limit,
        "longstring": lambda limit: indices["longstring"] >= limit,
        "careless_score": lambda limit: indices["careless_score"] >= limit,
    }
    return {name: tests[name](limit) for name in REASONS if (limit := getattr(rules, name))}


def raised_flags(indices: Mapping[str, Any]) -> dict[str, Any]:
    """Who deserves a look, for each reason. Takes everyone's indices or one person's."""
    long_run = np.maximum(indices["items_answered"] / 2, FLAG_SHORTEST_RUN)
    return {
        "failed_checks": indices["failed_checks"] >= SLIPS_TO_FAIL,
        "answered_percent": indices["answered_share"] < FLAG_ANSWERED_SHARE,
        "duplicates": indices["duplicates"] > 0,
        "seconds_per_answer": indices["speed"] >= FLAG_SPEED,
        "longstring": indices["longstring"] >= long_run,
        "careless_score": indices["careless_score"] >= FLAG_SCORE,
    }


def in_words(reason: str, person: Mapping[str, float]) -> str:
    """
    >>> in_words("longstring", {"longstring": 31.0})
    'Gave the same answer to 31 items in a row.'
    """
    match reason:
        case "failed_checks":
            return f"Failed {person['failed_checks']:.0f} consistency checks."
        case "answered_percent":
            return f"Answered {person['answered_share']:.0%} of the items."
        case "duplicates":
            others = person["duplicates"]
            who = "another person" if others == 1 else f"{others:,.0f} other people"
            return f"Gave exactly the same answers as {who}."
        case "seconds_per_answer":
            took, speed = f"Took {person['seconds_per_answer']:.1f} s per answer", person["speed"]
            return f"{took}, {speed:.1f} times as fast as most." if speed > 1 else f"{took}."
        case "longstring":
            return f"Gave the same answer to {person['longstring']:.0f} items in a row."
        case _:
            signs = [words for key, words in SIGNAL_WORDS.items() if person[key] >= NOTABLE_SIGNAL]
            because = f": {', '.join(signs)}" if signs else ""
            return f"Careless score {person['careless_score']:.1f}{because}."
