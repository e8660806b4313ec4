"""Dividing an English act into clauses, so that a negative governs only its own."""

from dataclasses import dataclass
from itertools import pairwise

from analysis.core.text.tokens import tag, tokens

BREAKS = frozenset(",;:.!?()–—-")
JOINERS = frozenset({"and", "but", "yet", "so", "then"})
# These give a reason or a contrast, which a negative before them does not reach.
REASONS = frozenset({"because", "although", "though", "since", "despite", "whereas"})
# These belong to the act that they follow, as in "not drinking before driving".
CIRCUMSTANCES = frozenset(
    {"without", "with", "if", "unless", "when", "while", "after", "before", "instead", "even"}
)
SUBJECTS = frozenset({"i", "he", "she", "we", "they"})
LINKING = frozenset("am is are was were being been getting has had having did does".split())  # noqa: SIM905
FINITE_TAGS = ("VBD", "VBN", "VBZ", "MD")


@dataclass(frozen=True)
class Clause:
    words: list[str]
    is_main: bool


def split_clauses(text: str) -> list[Clause]:
    """Unless there are no words, at least one clause is a main one.

    >>> [(" ".join(one.words), one.is_main) for one in split_clauses("Without asking, he took it")]
    [('without asking', False), ('he took it', True)]
    """
    parts: list[list[str]] = [[]]
    found = [token for token in tokens(text) if token in BREAKS or token[0].isalnum()]
    for place, token in enumerate(found):
        if _starts_clause(token, parts[-1], found[place + 1 :], is_first=not any(parts[:-1])):
            parts.append([])
        if token not in BREAKS and (parts[-1] or token not in JOINERS):
            parts[-1].append(token)
    parts = [part for part in parts if part]
    clauses = [
        Clause(part, not _is_aside(part, following)) for part, following in pairwise([*parts, []])
    ]
    if not clauses or any(clause.is_main for clause in clauses):
        return clauses
    return [Clause([token for token in found if token not in BREAKS], True)]


def _starts_clause(token: str, clause: list[str], rest: list[str], is_first: bool) -> bool:
    if token in REASONS or token in ("but", ";", "."):
        return True
    if clause and _is_aside(clause, rest):
        # With no comma, an opening aside ends where the act begins: "without asking took it".
        return token in BREAKS or (is_first and _is_whole(clause) and _is_finite([token, *rest]))
    # In "did not lie, cheat or steal", the verbs share one negative.
    if token in BREAKS or token == "and":
        return _is_finite(rest)
    return token in JOINERS and not SUBJECTS.isdisjoint(rest[:1])


def _is_aside(clause: list[str], following: list[str]) -> bool:
    if clause[0] in REASONS | CIRCUMSTANCES:
        return True
    # As in "not knowing the way, she asked".
    is_participle = clause[0] in ("not", "never") and tag("".join(clause[1:2])) == "VBG"
    return is_participle and _is_finite(following)


def _is_whole(aside: list[str]) -> bool:
    """After "if she" or "if she was", the aside's own verb is still to come."""
    last = aside[-1]
    if len(aside) < 2 or last in LINKING or last.endswith("n't") or tag(last) == "RB":
        return False
    return aside[0] in ("without", "with") or any(tag(word).startswith("VB") for word in aside)


def _is_finite(words: list[str]) -> bool:
    """Whether these words open with a subject, a negative or a verb that has a tense."""
    first = next((word for word in words if word not in BREAKS | JOINERS), "")
    if first in SUBJECTS or first in ("not", "never") or first.endswith("n't"):
        return True
    if tag(first) == "RB" or tag(first) == "PRP$":
        return len(words) > 1 and _is_finite(words[words.index(first) + 1 :])
    return tag(first) in FINITE_TAGS
