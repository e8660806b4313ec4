"""Texts with labels, checked and ready to learn from."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from analysis.core.text.labels import GroundTruth, Label
from analysis.core.text.screening import Screen
from analysis.core.text.storage import storable
from surveys.core.errors import InputError

MIN_AUTHORS = 20
MAX_TEXTS = 20_000
MAX_LABELS = 100


@storable("Corpus")
@dataclass(frozen=True)
class LabelledCorpus:
    texts: Sequence[str]
    truth: GroundTruth
    rows: np.ndarray  # where each text was among those offered
    screen: Screen
    left_out: dict[str, int]  # how many, by reason


def check_size(texts: int, labels: int) -> None:
    if texts > MAX_TEXTS:
        raise InputError(f"There are {texts:,} texts. The limit is {MAX_TEXTS:,}.")
    if labels > MAX_LABELS:
        raise InputError(f"There are {labels:,} labels. The limit is {MAX_LABELS}.")


@dataclass(frozen=True)
class ScreenedTexts:
    texts: Sequence[str]
    screen: Screen
    refusals: Sequence[str]  # empty for a text that is accepted


def screen_texts(texts: Sequence[str]) -> ScreenedTexts:
    screen = Screen.learn(texts)
    refusals = [reason.partition(":")[0].lower() for reason in screen.reasons(texts)]
    return ScreenedTexts(texts, screen, refusals)


def build_corpus(
    screened: ScreenedTexts,
    labels: Sequence[Label],
    values: np.ndarray,
    authors: Sequence[object] | None = None,
) -> LabelledCorpus:
    """Keep the usable texts. `values` is (texts, labels), with NaN for a missing label."""
    texts, reasons = screened.texts, list(screened.refusals)
    check_size(len(texts), len(labels))
    for row in np.flatnonzero(np.isnan(values).all(axis=1)):
        reasons[row] = reasons[row] or "no label"
    rows = np.flatnonzero([not reason for reason in reasons])
    kept = [texts[row] for row in rows.tolist()]
    named = [None if authors is None else authors[row] for row in rows.tolist()]
    truth = GroundTruth(labels, values[rows], _same_writer(kept, named))
    left_out = dict(Counter(filter(None, reasons)))
    for column, label in enumerate(labels):
        known = truth.known(column)
        if (people := len(set(truth.authors[known]))) < MIN_AUTHORS:
            raise InputError(
                f"Learning {label.title or label.name} needs usable texts from {MIN_AUTHORS} "
                f"authors, and there are {people}. {describe_left_out(left_out)}".strip()
            )
        if np.ptp(truth.values[known, column]) == 0:
            raise InputError(f"{label.name} is the same for every text, so it cannot be learnt.")
    return LabelledCorpus(kept, truth, rows, screened.screen, left_out)


def describe_left_out(left_out: dict[str, int]) -> str:
    parts = [f"{count:,} {reason}" for reason, count in left_out.items()]
    return f"Texts left out: {', '.join(parts)}." if parts else ""


def _same_writer(texts: Sequence[str], authors: Sequence[object]) -> np.ndarray:
    """Number the texts, joining those that share an author or are copies of each other.

    >>> _same_writer(["a b", "c", "A  b", "d", "e"], ["x", "y", "y", "", ""]).tolist()
    [0, 0, 0, 1, 2]
    """
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    first: dict[object, int] = {}
    links = []
    for row, (text, author) in enumerate(zip(texts, authors, strict=True)):
        links.append((row, first.setdefault(" ".join(text.lower().split()), row)))
        if author not in (None, ""):
            links.append((row, first.setdefault((author,), row)))
    if not links:
        return np.zeros(0, dtype=np.intp)
    graph = coo_array((np.ones(len(links)), np.transpose(links)), shape=(len(texts),) * 2)
    return connected_components(graph, directed=False)[1]
