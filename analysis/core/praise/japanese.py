"""Japanese acts and sentences, with Sudachi (the `japanese` extra)."""

import re
import threading
from functools import cache
from importlib.util import find_spec
from typing import Any, NamedTuple

from analysis.core.praise.acts import DENIAL, Act, Chunk
from surveys.core.errors import InputError

NEEDS_EXTRA = 'Japanese needs its extra: run `pip install ".[japanese]"`.'
KANA = re.compile("[ぁ-ヿ]")
LONGEST_KANJI_WORD = 4
NOUNS = ("名詞", "代名詞", "接尾辞", "接頭辞")
CONTENT = ("名詞", "動詞", "形容詞", "形状詞", "副詞", "感動詞")
NEGATORS = ("ない", "無い", "ず")
# Not to do one of these is to keep going, which takes effort.
YIELDING = ("諦める", "挫ける", "投げ出す", "屈する", "めげる", "見捨てる", "へこたれる")
# These verbs only carry the noun before them: 感謝しない denies 感謝.
LIGHT_VERBS = ("為る", "出来る", "有る")
# A five-step verb's ending, as it stands before ない, ます, ば and た.
FIVE_STEPS = {
    "う": ("わ", "い", "え", "った"),
    "く": ("か", "き", "け", "いた"),
    "ぐ": ("が", "ぎ", "げ", "いだ"),
    "す": ("さ", "し", "せ", "した"),
    "つ": ("た", "ち", "て", "った"),
    "ぬ": ("な", "に", "ね", "んだ"),
    "ぶ": ("ば", "び", "べ", "んだ"),
    "む": ("ま", "み", "め", "んだ"),
    "る": ("ら", "り", "れ", "った"),
}
# The paper does not list its fifteen suffixes. These are ours, on the plain, past and te stems.
SUFFIXES = {
    "conditional": ("{past}ら", "{if}ば", "{plain}と", "{plain}なら", "{past}ので", "{past}から"),
    "temporal": (
        *("{te}", "{te}から", "{past}後", "{past}あと", "{plain}前"),
        *("{past}時", "{past}とき", "{plain}時", "{plain}とき"),
    ),
    "inflected": ("{plain}", "{past}", "{polite}", "{politely_past}", "{linking}"),
}
_threads = threading.local()


class Morpheme(NamedTuple):
    word: str  # one spelling for all variants
    spelt: str  # the dictionary form as the writer spelt it
    part: str
    conjugation: str
    start: int
    end: int


@cache
def installed() -> bool:
    return bool(find_spec("sudachipy"))


def terms(sentence: str) -> list[str]:
    """What the index holds for a sentence."""
    return [
        DENIAL if one.word in NEGATORS else one.word
        for one in _morphemes(sentence)
        if one.part in CONTENT or one.word in NEGATORS
    ]


def chunks(text: str) -> list[Chunk]:
    return [chunk for chunk, _ in _chunks(_morphemes(text))]


def is_readable(text: str) -> bool:
    """Chinese shares the kanji, but a Japanese phrase has kana too."""
    is_word = len(text) <= LONGEST_KANJI_WORD and len(_morphemes(text)) == 1
    return bool((KANA.search(text) or is_word) and chunks(text))


def parse(text: str) -> Act:
    """The last predicate, with the noun and particle just before it."""
    morphemes = _morphemes(text)
    found = _chunks(morphemes)
    predicates = [pair for pair in found if morphemes[pair[1]].part in ("動詞", "形容詞")]
    last, place = (predicates or found)[-1]
    verb, before = morphemes[place], morphemes[:place]
    start = verb.start
    if verb.word == "為る" and before and before[-1].part in NOUNS:
        start = before.pop().start
    particle = before.pop().spelt if before and before[-1].part == "助詞" else ""
    noun = text[before[-1].start : before[-1].end] if before and before[-1].part in NOUNS else ""
    return Act(
        "ja",
        verb=text[start : verb.start] + verb.spelt,
        object=noun,
        negated=last.negated,
        affirmative=text[: verb.start] + verb.spelt if last.negated else text,
        particle=particle if noun else "",
        conjugation=verb.conjugation,
        written=text,
        steadfast=last.negated and verb.word in YIELDING,
    )


def expand(act: Act) -> dict[str, str]:
    """The phrases to look for, with and without the particle, each with its kind."""
    stems = _stems(act)
    return {
        act.object + particle + suffix.format_map(stems): kind
        for kind, suffixes in SUFFIXES.items()
        for suffix in suffixes
        for particle in (act.particle, "")
    }


def search_terms(act: Act) -> list[str]:
    return terms(act.object + act.particle + act.verb)


def _stems(act: Act) -> dict[str, str]:
    verb, root = act.verb, act.verb[:-1]
    if act.conjugation.startswith("五段"):
        steps = FIVE_STEPS[verb[-1]]
        denied, linking, supposed, past = (root + step for step in steps)
        if verb.endswith(("行く", "いく")):
            past = root + "った"
    elif verb.endswith("する") and act.conjugation == "サ行変格":
        denied = linking = verb[:-2] + "し"
        supposed, past = root + "れ", linking + "た"
    elif act.conjugation == "形容詞":
        denied = linking = root + "く"
        supposed, past = root + "けれ", root + "かった"
    else:
        denied, linking, supposed, past = root, root, root + "れ", root + "た"
    names = ("plain", "past", "te", "if", "polite", "politely_past", "linking")
    if act.negated:
        forms = [denied + ending for ending in ("ない", "なかった", "なくて", "なけれ")]
        forms += [linking + "ません", linking + "ませんでした", denied + "ず"]
    else:
        forms = [verb, past, past[:-1] + ("で" if past.endswith("だ") else "て"), supposed]
        forms += [linking + "ます", linking + "ました", linking + "、"]
    return dict(zip(names, forms, strict=True))


def _chunks(morphemes: list[Morpheme]) -> list[tuple[Chunk, int]]:
    """Each chunk with the place of its head. 譲ってあげなかった is one chunk: 譲る, negated."""
    found: list[tuple[Chunk, int]] = []
    for place, one in enumerate(morphemes):
        helps = one.part == "助動詞" or _is_helper_verb(morphemes, place)
        if one.word in NEGATORS and found:
            light = found[-1][0].word in LIGHT_VERBS and len(found) > 1
            for at in (-1, -2) if light else (-1,):
                chunk, head = found[at]
                found[at] = chunk._replace(negated=not chunk.negated), head
        elif one.part in CONTENT and not helps:
            found.append((Chunk(one.word, False, one.start, one.end), place))
        if found and (helps or one.word in NEGATORS):
            found[-1] = found[-1][0]._replace(end=one.end), found[-1][1]
    return found


def _is_helper_verb(morphemes: list[Morpheme], place: int) -> bool:
    helpers = ("居る", "上げる", "呉れる", "仕舞う", "置く", "遣る", "貰う")
    follows_te = place > 1 and morphemes[place - 1].spelt in ("て", "で")
    return follows_te and morphemes[place].word in helpers and morphemes[place - 2].part != "名詞"


def _morphemes(text: str) -> list[Morpheme]:
    if not installed():
        raise InputError(NEEDS_EXTRA)
    # A tokenizer may not be shared between threads.
    if not hasattr(_threads, "tokenizer"):
        _threads.tokenizer = _dictionary().tokenizer()
    return [
        Morpheme(
            one.normalized_form(), one.dictionary_form(), part[0], part[4], one.begin(), one.end()
        )
        for one in _threads.tokenizer.tokenize(text)
        for part in [one.part_of_speech()]
    ]


@cache
def _dictionary() -> Any:
    from sudachipy import Dictionary

    return Dictionary()
