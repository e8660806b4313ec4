"""One verdict per question, from the live model alone, corrected across the questions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from analysis.core.metrics import Scores
from analysis.core.prediction.features import Features
from analysis.core.prediction.live import cross_validate
from analysis.core.prediction.significance import holm, p_value, shuffles_for
from analysis.core.prediction.targets import Target

ALPHA = 0.05


class Verdict(StrEnum):
    PREDICTABLE = "predictable"
    NO_EVIDENCE = "no evidence"
    TOO_FEW = "too few"


class Standing(StrEnum):
    """How far a verdict can be relied on."""

    FINAL = "final"
    PROVISIONAL = "provisional"  # answers may still arrive
    EXPLORATORY = "exploratory"  # options were fused after a look at the data
    STALE = "stale"  # the study has changed since, and training has not caught up


@dataclass(frozen=True)
class Finding:
    """One question's result. All but the verdict are None where too few answered."""

    verdict: Verdict
    scores: Scores | None
    p_value: float | None
    p_adjusted: float | None


def judge(items: np.ndarray, targets: Sequence[Target], *, seed: int) -> list[Finding]:
    """Score and test the targets as one family of questions."""
    scores = [held.scores if held else None for held in cross_validate(items, targets, seed=seed)]
    tested = list(p_values(items, targets, seed=seed, questions=len(targets)))
    decided = decide(tested, [each.skill if each else None for each in scores])
    return [
        Finding(verdict, each, p, adjusted)
        for (verdict, adjusted), each, p in zip(decided, scores, tested, strict=True)
    ]


def p_values(
    items: np.ndarray, targets: Sequence[Target], *, seed: int, questions: int
) -> Iterator[float | None]:
    """Uncorrected p-values, with enough shuffles to allow a correction across `questions`."""
    items = np.asarray(items, dtype=np.float32)
    values = Features.learn(items).of(items)
    shuffles = shuffles_for(questions)
    for target in targets:
        yield p_value(values, target, seed=seed, shuffles=shuffles) if target.trainable else None


def decide(
    tested: Sequence[float | None], skills: Sequence[float | None]
) -> list[tuple[Verdict, float | None]]:
    """Each question's verdict and corrected p-value.

    A link that is too faint to beat the answer shares on new people is not `predictable`.
    """
    corrected = iter(holm([p for p in tested if p is not None]))
    decided: list[tuple[Verdict, float | None]] = []
    for p, skill in zip(tested, skills, strict=True):
        if p is None:
            decided.append((Verdict.TOO_FEW, None))
            continue
        adjusted = next(corrected)
        found = adjusted <= ALPHA and (skill or 0) > 0
        decided.append((Verdict.PREDICTABLE if found else Verdict.NO_EVIDENCE, adjusted))
    return decided
