"""Looking an act up in a simulated corpus of 10 million words: the index against scans."""

import argparse
import resource
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from textblob.en import spelling

from analysis.core.praise.acts import LISTS, Act
from benchmarks.harness import cpu_seconds, print_table, scratch_folder, start_django

WORDS_PER_SENTENCE = 16
SENTENCES_WITH_AN_ACT = 0.05
ACTS_TIMED = 20


def listed_acts() -> list[str]:
    files = [LISTS / "en" / f"{name}.txt" for name in ("good", "bad", "neutral")]
    return [line for file in files for line in file.read_text("utf-8").splitlines()]


def write_corpus(path: Path, words: int, rng: np.random.Generator) -> None:
    """Words drawn by their frequency in English books, with acts planted among them."""
    vocabulary = np.array(list(spelling), dtype=object)
    shares = np.array(list(spelling.values()), dtype=float)
    acts = listed_acts()
    with path.open("w", encoding="utf-8") as file:
        for _ in range(max(1, words // WORDS_PER_SENTENCE // 1000)):
            for row in rng.choice(vocabulary, (1000, WORDS_PER_SENTENCE), p=shares / shares.sum()):
                if rng.random() < SENTENCES_WITH_AN_ACT:
                    row[2] = acts[rng.integers(len(acts))].rstrip(".")
                file.write(" ".join(row) + ".\n")


def peak_megabytes() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--words", type=int, default=10_000_000)
    words = parser.parse_args().words
    start_django()
    from analysis.core.praise import lexicons
    from analysis.core.praise.evidence import gather
    from analysis.core.praise.reading import read_act, search_terms
    from analysis.jobs import runner
    from analysis.models.praise import CorpusSentence
    from analysis.praise import corpora, judging
    from analysis.praise import index as praise_index

    rng, indexing = np.random.default_rng(0), []
    for size in (words // 10, words - words // 10):
        path = scratch_folder() / "corpus.txt"
        write_corpus(path, size, rng)
        started = time.process_time()
        with path.open("rb") as file:
            corpus, job = corpora.add_files(name="c", files=[(path.name, file)], user=None)
        runner.run_now(job)
        indexing.append((f"{size:,}", f"{time.process_time() - started:.1f}", peak_megabytes()))
    print_table(["Words indexed (simulated)", "CPU s", "Peak memory so far, MB"], indexing)

    searcher = judging.Searcher(corpus, judging.DEFAULTS)
    lexicon = lexicons.built_in("combined", "en")
    acts = [read_act(text) for text in rng.choice(listed_acts(), ACTS_TIMED, replace=False)]

    def by_index(act: Act) -> list[str]:
        return praise_index.search(searcher.file_ids, search_terms(act))

    def by_like(act: Act) -> list[str]:
        """The best a scan can do: the database reads dictionary forms that are already there."""
        rows, terms = CorpusSentence.objects.order_by("id"), search_terms(act)
        for term in terms:
            rows = rows.filter(terms__contains=term)
        pairs = rows.values_list("text", "terms")
        found = [text for text, held in pairs if set(terms) <= set(held.split())]
        return found[: praise_index.MOST_CANDIDATES]

    def with_counts(find: Callable) -> Callable:
        return lambda act: gather(act, find(act), lexicon, "right")

    def by_reading(act: Act) -> list:
        """No index at all: look for the act's forms in every sentence."""
        return gather(act, texts, lexicon, "right")

    def milliseconds(find: Callable, timed: list[Act] = acts, repeats: int = 3) -> np.ndarray:
        return np.array([1000 * cpu_seconds(lambda act=act: find(act), repeats) for act in timed])

    assert all(by_index(act) == by_like(act) for act in acts)
    texts = list(CorpusSentence.objects.order_by("id").values_list("text", flat=True))
    whole = milliseconds(searcher.mentions)
    comparisons = [
        (
            "Find the sentences",
            "SQL LIKE",
            milliseconds(by_index),
            milliseconds(by_like, repeats=1),
        ),
        ("Find and count", "SQL LIKE", whole, milliseconds(with_counts(by_like), repeats=1)),
        ("Find and count (3 acts)", "Text", whole[:3], milliseconds(by_reading, acts[:3], 1)),
    ]
    print_table(
        ["Look-up", "Scan", "Index, mean ms", "Scan, mean ms", "Ratio", "Median ratio", "Worst"],
        [
            (
                *names,
                f"{index.mean():.2f}",
                f"{scan.mean():,.0f}",
                *(
                    f"{ratio:,.0f}x"
                    for ratio in (scan.sum() / index.sum(), *np.quantile(scan / index, [0.5, 0]))
                ),
            )
            for *names, index, scan in comparisons
        ],
    )


if __name__ == "__main__":
    main()
