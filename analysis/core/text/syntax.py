"""Named entities and dependency trees, from spaCy (the `parsing` extra)."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import groupby
from statistics import fmean
from typing import Any

from analysis.core.text.bags import Bag, Features
from analysis.core.text.methods import PARSED
from analysis.core.text.pretrained import SPACY_ENGLISH

DEEPEST_LEVEL = 10


def parse(texts: Sequence[str]) -> Features:
    rows = [_describe(document) for document in _pipeline().pipe(texts, batch_size=8)]
    return {group: Bag.of(row[group] for row in rows) for group in PARSED}


def longest_streaks(names: Iterable[str]) -> dict[str, int]:
    """
    >>> longest_streaks("aabaaa")
    {'a': 3, 'b': 1}
    """
    longest: dict[str, int] = {}
    for name, run in groupby(names):
        longest[name] = max(longest.get(name, 0), sum(1 for _ in run))
    return longest


def extremes(name: str, values: Sequence[int]) -> dict[str, float]:
    if not values:
        return {}
    return {
        f"least {name}": min(values),
        f"mean {name}": fmean(values),
        f"most {name}": max(values),
    }


def _describe(document: Any) -> dict[str, Any]:
    kinds = [token.ent_type_ or "none" for token in document]
    named = [f"{token.ent_type_} {token.lower_}" for token in document if token.ent_type_]
    return {
        "entities": Counter(kinds) + Counter(any=len(named)),
        "entity_streaks": longest_streaks(kinds),
        "entity_words": Counter(named),
        "relations": Counter(token.dep_ for token in document),
        "tree_shape": _tree_shape(document),
    }


def _tree_shape(document: Any) -> dict[str, float]:
    trees = []  # for each sentence, how many nodes each level has
    for sentence in document.sents:
        level, breadths = [sentence.root], []
        while level:
            breadths.append(len(level))
            level = [child for node in level for child in node.children]
        trees.append(breadths)
    children = [count for token in document if (count := token.n_lefts + token.n_rights)]
    shape = extremes("depth", list(map(len, trees))) | extremes("ramification", children)
    for depth in range(1, DEEPEST_LEVEL + 1):
        shape |= extremes(f"breadth {depth}", [tree[depth] for tree in trees if len(tree) > depth])
    return shape


@cache
def _pipeline() -> Any:
    SPACY_ENGLISH.require()
    import spacy

    source = SPACY_ENGLISH.package if SPACY_ENGLISH.packaged else SPACY_ENGLISH.paths()[0].parent
    return spacy.load(source, exclude=["tagger", "attribute_ruler", "lemmatizer"])
