"""Texts and their features. Each group of features is made once, when first asked for."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from analysis.core.text import descriptors, embeddings, syntax, tokens
from analysis.core.text.bags import Bag, Features
from analysis.core.text.categories import Dictionary, open_dictionary, parse_dic
from analysis.core.text.methods import PARSED
from analysis.core.text.sentiment import NEUTRAL, POLARITIES, sentence_polarity, word_polarity

# Groups whose features are words or phrases. Removing a word shows its effect on an estimate.
MADE_OF_WORDS = ("tokens", "pairs", "descriptors")
TEXTS_BETWEEN_REPORTS = 50


class Documents:
    def __init__(
        self,
        texts: Sequence[str],
        *,
        dictionary: str = "",
        vectors: dict[str, np.ndarray] | None = None,
        on_embedded: Callable[[float], None] = lambda share: None,
    ) -> None:
        """`dictionary` is a .dic file's text, and `vectors` are known embeddings by `digest`."""
        self.texts, self.dictionary, self.on_embedded = texts, dictionary, on_embedded
        wanted = set(map(digest, texts)) if vectors else set()
        self.vectors = {key: vector for key, vector in (vectors or {}).items() if key in wanted}
        self._made: Features = {}

    def __getitem__(self, group: str) -> Bag:
        if group not in self._made:
            self._made |= self._make(group)
        return self._made[group]

    def features(self, groups: Iterable[str]) -> Features:
        return {group: self[group] for group in groups}

    def word_counts(self) -> np.ndarray:
        return self["words"].totals()

    def _make(self, group: str) -> Features:
        if group in DERIVED:
            return {group: DERIVED[group](self)}
        if group in PARSED:
            return syntax.parse(self.texts)
        if group == "embedding":
            return {group: self._embed()}
        return {group: Bag.of(map(READ_FROM_TEXT[group], self.texts))}

    def _embed(self) -> Bag:
        new = list({text: None for text in self.texts if digest(text) not in self.vectors})
        for start in range(0, len(new), TEXTS_BETWEEN_REPORTS):
            self.on_embedded(start / len(new))
            batch = new[start : start + TEXTS_BETWEEN_REPORTS]
            self.vectors.update(zip(map(digest, batch), embeddings.embed(batch), strict=True))
        vectors = np.stack([self.vectors[digest(text)] for text in self.texts])
        return Bag.dense(map(str, range(vectors.shape[1])), vectors)


class WordsRemoved(Documents):
    """Copies of one text's features, each counted without one of `words`.

    What depends on word order, such as the embedding, is left as it was.
    """

    def __init__(self, whole: Documents, words: Sequence[str]) -> None:
        super().__init__([], dictionary=whole.dictionary)
        self.whole, self.row_of = whole, {word: row for row, word in enumerate(words)}

    def _make(self, group: str) -> Features:
        if group in DERIVED:
            return super()._make(group)
        bag = self.whole[group]
        values = np.tile(bag.values.toarray(), (len(self.row_of), 1))
        for column, name in enumerate(bag.names if group in MADE_OF_WORDS else ()):
            values[[self.row_of[word] for word in name.split() if word in self.row_of], column] = 0
        return {group: Bag(bag.names, csr_array(values))}


def digest(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=16).hexdigest()


def is_word(token: str) -> bool:
    return token[0].isalnum()


def _sentence_lengths(text: str) -> dict[str, float]:
    return syntax.extremes("words", [len(part.split()) for part in tokens.sentences(text)])


def _polarity_summary(levels: list[int]) -> dict[str, float]:
    counts = Counter(levels)
    commonest = {"commonest level": max(counts, key=counts.__getitem__, default=NEUTRAL)}
    named = {POLARITIES[level]: count for level, count in counts.items()}
    return syntax.extremes("level", levels) | named | commonest


READ_FROM_TEXT: dict[str, Callable[[str], dict]] = {
    "tokens": lambda text: Counter(tokens.tokens(text)),
    "pairs": lambda text: Counter(map(" ".join, pairwise(tokens.tokens(text)))),
    "descriptors": lambda text: Counter(one.evidence for one in descriptors.mentions(text)),
    "tag_streaks": lambda text: syntax.longest_streaks(tokens.tags(tokens.tokens(text))),
    "sentence_lengths": _sentence_lengths,
    "word_polarity": lambda text: _polarity_summary(list(map(word_polarity, tokens.words(text)))),
    "sentence_polarity": lambda text: _polarity_summary(
        list(map(sentence_polarity, tokens.sentences(text)))
    ),
}


def _shape(token: str) -> list[str]:
    if not is_word(token):
        return ["punctuation"]
    has = {"over 3 letters": len(token) > 3, "over 6 letters": len(token) > 6}
    has |= {"over 9 letters": len(token) > 9, "apostrophe": "'" in token}
    return [name for name, holds in has.items() if holds]


def _category_shares(documents: Documents, dictionary: Dictionary) -> Bag:
    """Shares of all words, as LIWC gives them, after three measures of size."""
    counts = documents["tokens"].sum_by(lambda one: dictionary.categories_of(one) + _shape(one))
    names = [*dictionary.categories, *_shape("."), *_shape("long-enough's")]
    words = np.maximum(documents.word_counts(), 1)
    sizes = {
        "log of word count": np.log(words),
        "words per sentence": documents["sentence_lengths"].columns(["mean words"]).toarray(),
        # Herdan's C, which depends less on a text's length than the share of distinct words.
        "variety of words": np.log1p(np.diff(documents["words"].values.indptr)) / np.log1p(words),
    }
    shares = counts.columns(names).toarray() / words[:, None]
    return Bag.dense([*sizes, *names], np.column_stack([*sizes.values(), shares]))


def _categories(documents: Documents) -> Bag:
    own = documents.dictionary
    return _category_shares(documents, parse_dic(own) if own else open_dictionary())


def _style(documents: Documents) -> Bag:
    """Categories, tags and polarity. Square roots even out the noise of small counts."""
    polarity = documents["words"].sum_by(lambda word: [POLARITIES[word_polarity(word)]])
    words = np.maximum(documents.word_counts(), 1)[:, None]
    blocks = {"category": _category_shares(documents, open_dictionary())}
    if documents.dictionary:
        blocks["own category"] = documents["categories"]
    for kind, counts in (("tag", documents["tags"]), ("polarity", polarity)):
        blocks[kind] = Bag.dense(counts.names, counts.values.toarray() / words)
    names = [f"{kind} {name}" for kind, bag in blocks.items() for name in bag.names]
    return Bag.dense(names, np.sqrt(np.hstack([bag.values.toarray() for bag in blocks.values()])))


def _words_where(wanted: Callable[[str], bool], documents: Documents) -> Bag:
    return documents["words"].only(wanted)


def _stems(group: str, documents: Documents) -> Bag:
    return documents[group].sum_by(lambda word: [tokens.stem(word)])


def _tagged(prefix: str) -> Callable[[Documents], Bag]:
    return partial(_words_where, lambda word: tokens.tag(word).startswith(prefix))


DERIVED: dict[str, Callable[[Documents], Bag]] = {
    "words": lambda documents: documents["tokens"].only(is_word),
    "length": lambda documents: Bag.dense(["words"], documents.word_counts()[:, None]),
    "tags": lambda documents: documents["tokens"].sum_by(lambda token: [tokens.tag(token)]),
    "categories": _categories,
    "style": _style,
    "content_words": partial(
        _words_where, lambda word: "function_word" not in open_dictionary().categories_of(word)
    ),
    "stems": partial(_stems, "words"),
    "content_stems": partial(_stems, "content_words"),
    "nouns": _tagged("NN"),
    "verbs": _tagged("VB"),
    "adjectives": _tagged("JJ"),
    "adverbs": _tagged("RB"),
    "positive_words": partial(_words_where, lambda word: word_polarity(word) > NEUTRAL),
    "neutral_words": partial(_words_where, lambda word: word_polarity(word) == NEUTRAL),
    "negative_words": partial(_words_where, lambda word: word_polarity(word) < NEUTRAL),
}
