"""Telling the language, reading an act, and cleaning a text into sentences."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from types import ModuleType

from analysis.core.praise import english, japanese
from analysis.core.praise.acts import DENIAL, Act
from analysis.core.text.tokens import sentences

LANGUAGES: dict[str, ModuleType] = {"en": english, "ja": japanese}
LONGEST_ACT = 500
LONGEST_SENTENCE = 400
SHORTEST_SENTENCE = 6
STRAY_SHARE = 0.5
JAPANESE_SCRIPT = re.compile("[ぁ-ヿ一-鿿]")
LATIN_WORD = re.compile("[a-zA-Z]+")
# In blogs and chat these end sentences in place of a full stop.
EMOTICON = re.compile(
    r"[☀-➿🌀-🫿]+|\((?=[^()]*[\^;*´`ω∀°_><笑泣汗])[^()a-zA-Z0-9ぁ-ん]{1,10}\)|(?<!\S)[:;]-?[()DP](?!\S)"
)
NOISE = re.compile(r"https?://\S+|</?[a-zA-Z][^<>]{0,200}>|[\x00-\x08\x0e-\x1f\ufe0f\ufeff]")
PUNCTUATION = re.compile(r"[^\w ]|_")
JAPANESE_END = re.compile(r"(?<=[!?])(?=[ぁ-ヿ一-鿿])")


class Unreadable(Exception):
    """The message says why an act cannot be judged."""


def language_of(text: str) -> str:
    """
    >>> language_of("iPhoneを盗む"), language_of("I forgot it (ツ)")
    ('ja', 'en')
    """
    letters = 0 if text.isascii() else len(JAPANESE_SCRIPT.findall(text))
    return "ja" if letters and letters >= len(LATIN_WORD.findall(text)) else "en"


def read_act(text: str) -> Act:
    if len(text) > LONGEST_ACT:
        raise Unreadable(f"longer than {LONGEST_ACT} characters")
    text = _plain(text).strip()
    if not text:
        raise Unreadable("empty")
    language = language_of(text)
    if language == "ja" and not japanese.installed():
        raise Unreadable("Japanese needs the japanese extra")
    if not LANGUAGES[language].is_readable(text):
        raise Unreadable("not recognised as English or Japanese")
    return LANGUAGES[language].parse(text)


def clean_sentences(text: str) -> Iterator[str]:
    """Sentences of a usable length, without links, markup and emoticons.

    >>> list(clean_sentences("I helped her :) <b>She smiled</b> at me. Ok"))
    ['I helped her', 'She smiled at me.']
    """
    for sentence in sentences(JAPANESE_END.sub("\n", EMOTICON.sub("\n", _plain(text)))):
        if SHORTEST_SENTENCE <= len(sentence) <= LONGEST_SENTENCE:
            yield " ".join(sentence.split())


def index_terms(batch: Sequence[str]) -> list[str]:
    """Each sentence's dictionary forms, joined by spaces."""
    languages = list(map(language_of, batch))
    # A stray Japanese line must not make an English corpus need the extra.
    if 0 < languages.count("ja") < STRAY_SHARE * len(batch) and not japanese.installed():
        languages = ["en"] * len(batch)
    return [
        _joined(LANGUAGES[language].terms(sentence))
        for sentence, language in zip(batch, languages, strict=True)
    ]


def search_terms(act: Act) -> list[str]:
    """What the index holds for every sentence with this act."""
    terms = LANGUAGES[act.language].search_terms(act)
    return _joined([*terms, DENIAL] if act.negated and terms else terms).split()


def _joined(terms: list[str]) -> str:
    # Letters and digits only, so that no database splits a term or reads syntax in it.
    return PUNCTUATION.sub("", " ".join(dict.fromkeys(terms)))


def _plain(text: str) -> str:
    return NOISE.sub(" ", unicodedata.normalize("NFKC", text))
