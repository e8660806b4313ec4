"""Sentences, words, stems and part-of-speech tags, with nothing to download."""

import re
import threading
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache

# A word keeps its inner apostrophes and hyphens: "don't", "self-pitying".
# Chinese and Japanese leave no spaces, so each of their characters counts as a word.
UNSPACED = r"\u3040-\u30ff\u3400-\u9fff"
LETTERS = rf"(?:[^\W_{UNSPACED}]+[\u0300-\u036f\u0900-\u0963\u0980-\u0dff]*)++"
WORD = re.compile(rf"{LETTERS}(?:['’-]{LETTERS})*|[{UNSPACED}]")
TOKEN = re.compile(rf"{WORD.pattern}|\S")
SENTENCE_END = re.compile(
    r"(?<!\bMr\.)(?<!\bMs\.)(?<!\bDr\.)(?<!\bMrs\.)(?<!\be\.g\.)(?<!\bi\.e\.)"
    r"(?:(?<=[.!?])|(?<=[.!?][\"'”’)]))\s+|\n|(?<=[。！？])"
)
ADJECTIVE_TAGS = frozenset({"JJ", "JJR", "JJS"})
# For words that the lexicon lacks. The first match wins.
SUFFIX_TAGS = (
    (("able", "ible", "ful", "less", "ish", "ive", "ous", "al", "tic"), "JJ"),
    (("ing",), "VBG"),
    (("ed",), "VBN"),
    (("ly",), "RB"),
    (("s",), "NNS"),
)
_loading_lexicon = threading.Lock()


def sentences(text: str) -> list[str]:
    """Split at end punctuation and line breaks.

    >>> sentences('Dr. Li said "no." so I left\\nWhy?')
    ['Dr. Li said "no."', 'so I left', 'Why?']
    """
    return [stripped for part in SENTENCE_END.split(text) if (stripped := part.strip())]


def normal(text: str) -> str:
    return text.lower().replace("’", "'")


def words(text: str) -> list[str]:
    """Lower-case words, without punctuation.

    >>> words("I don’t feel well-rested!")
    ['i', "don't", 'feel', 'well-rested']
    """
    return WORD.findall(normal(text))


def tokens(text: str) -> list[str]:
    """Lower-case words and punctuation marks."""
    return TOKEN.findall(normal(text))


def token_spans(text: str) -> Iterator[tuple[str, int, int]]:
    """Each token with where it starts and ends in `text`."""
    for match in TOKEN.finditer(text):
        yield normal(match[0]), match.start(), match.end()


@lru_cache(maxsize=200_000)
def stem(word: str) -> str:
    """The English Snowball stem. Irregular forms ("stole") stay as they are.

    >>> stem("helping"), stem("helped")
    ('help', 'help')
    """
    return _stemmer()(word)


@lru_cache(maxsize=200_000)
def tag(token: str) -> str:
    """The commonest Penn Treebank tag of a lower-case token, whatever its context.

    >>> tags(["i", "felt", "happier", "blorping"])
    ['PRP', 'VBD', 'JJR', 'VBG']
    """
    lexicon = _lexicon()
    if known := lexicon.get(token) or lexicon.get(token.title()):
        return known
    if not token[:1].isalpha():
        return "CD" if token[:1].isdigit() else "SYM"
    if "'" in token:
        return tag(token.removesuffix("n't").partition("'")[0])
    if "-" in token:
        return "JJ"
    return next((name for suffixes, name in SUFFIX_TAGS if token.endswith(suffixes)), "NN")


def is_known(word: str) -> bool:
    """Whether the tagging lexicon has this lower-case English word."""
    return word in _lexicon()


def tags(tokens: Sequence[str]) -> list[str]:
    return list(map(tag, tokens))


@cache
def _lexicon() -> dict[str, str]:
    """Each word's commonest tag in Brill's (1992) lexicon, which TextBlob provides."""
    from textblob.en import lexicon  # slow to import

    # TextBlob fills the lexicon on first use, and a second thread could find it half full.
    with _loading_lexicon:
        return {word: tags.partition("|")[0] for word, tags in lexicon.items()}


@cache
def _stemmer() -> Callable[[str], str]:
    from nltk.stem.snowball import EnglishStemmer

    return EnglishStemmer().stem
