"""CPU time of the text methods, on the essays in ../shared."""

from collections.abc import Callable
from functools import partial

import pandas as pd
from nltk.tag import PerceptronTagger
from nltk.tokenize import NLTKWordTokenizer, PunktSentenceTokenizer

from analysis.core.text import tokens
from analysis.core.text.documents import Documents
from analysis.core.text.methods import METHODS, methods_named
from analysis.core.text.screening import MAX_CHARACTERS
from benchmarks.harness import SHARED_DATA, cpu_seconds, print_table

SAMPLE = 150


def nltk_adjectives(training: list[str]) -> tuple[str, Callable[[list[str]], object]]:
    """NLTK's pipeline. Without its data, a small tagger is trained here, which flatters it."""
    try:
        name, tagger = "NLTK", PerceptronTagger()
    except LookupError:
        name, tagger = "NLTK, tagger trained here", PerceptronTagger(load=False)
        parts = [tokens.tokens(part) for text in training for part in tokens.sentences(text)]
        tagger.train([[(word, tokens.tag(word)) for word in part] for part in parts], nr_iter=2)
    split, tokenise = PunktSentenceTokenizer().tokenize, NLTKWordTokenizer().tokenize

    def adjectives(texts: list[str]) -> object:
        tagged = (tagger.tag(tokenise(part)) for text in texts for part in split(text))
        return [word for part in tagged for word, tag in part if tag.startswith("JJ")]

    return name, adjectives


def featurise(texts: list[str], groups: list[str]) -> None:
    tokens.tag.cache_clear()
    Documents(texts).features(groups)


def main() -> None:
    essays = pd.read_csv(SHARED_DATA / "essays" / "essays.csv").TEXT.tolist()
    texts = essays[:SAMPLE]
    words = sum(len(text.split()) for text in texts)
    name, peer = nltk_adjectives(essays[-30:])
    theirs = cpu_seconds(partial(peer, texts), repeats=2)
    ours = cpu_seconds(partial(featurise, texts, ["adjectives"]))
    print_table(
        [f"Adjectives of {SAMPLE} essays", "Words per CPU second", "Times NLTK's speed"],
        [
            [name, f"{words / theirs:,.0f}", "1"],
            ["PerSense", f"{words / ours:,.0f}", f"{theirs / ours:.0f}"],
        ],
    )

    methods = [method for method in methods_named("all") if method.key != "embeddings"]
    every_group = [group for method in methods for group in method.groups]
    distinct = list(dict.fromkeys(every_group))
    print_table(
        ["Features without extras", "Groups asked for", "CPU seconds"],
        (
            [what, len(groups), f"{cpu_seconds(partial(featurise, texts[:30], groups), 2):.2f}"]
            for what, groups in (("Each once", distinct), (f"{len(methods)} methods", every_group))
        ),
    )

    long, default = " ".join(essays[:60]), list(METHODS["ensemble"].groups)
    rows = []
    for size in (MAX_CHARACTERS // 16, MAX_CHARACTERS // 4, MAX_CHARACTERS):
        text = long[:size]
        times = (cpu_seconds(partial(featurise, [text], groups)) for groups in (default, distinct))
        rows.append([f"{size:,}", *(f"{1e6 * time / len(text.split()):.1f}" for time in times)])
    print_table(["Characters in one text", "Ensemble, µs a word", "All methods, µs a word"], rows)


if __name__ == "__main__":
    main()
