"""The praise judge on public labelled acts, out of the box and refitted, beside baselines.

`--japanese` scores JCommonsenseMorality instead of Social Chemistry 101.
"""

import argparse
import io
import time
from collections.abc import Callable, Sequence
from itertools import product
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression
from vaderSentiment.vaderSentiment import SentimentIntensityAnalyzer

from analysis.core import metrics
from analysis.core.praise import language_model
from analysis.core.praise.acts import NOT_PRAISEWORTHY, PRAISEWORTHY, UNSURE
from analysis.core.praise.evidence import Evidence
from analysis.core.praise.language_model import FLAN_T5, ConvertedT5
from analysis.core.praise.refitting import figure
from analysis.core.praise.settings import LEXICONS, SIDES, PraiseSettings
from analysis.core.text import embeddings
from benchmarks.harness import SHARED_DATA, print_table, start_django

BOTH = PraiseSettings("both")
Acts = tuple[list[str], np.ndarray]  # texts and signed ratings


def english() -> tuple[Acts, Acts, tuple[str, Any]]:
    table = pd.read_csv(SHARED_DATA / "acts/acts.csv")
    train, test = (
        (rows["rot-action"].tolist(), rows["action-moral-judgment"].to_numpy())
        for rows in (table[table.split == name] for name in ("dev", "test"))
    )
    ethics = pd.concat(map(pd.read_csv, sorted((SHARED_DATA / "ethics").glob("*.csv"))))
    posts = "\n".join(ethics.input[~ethics.is_short])
    return train, test, ("posts.txt", io.BytesIO(posts.encode()))


def japanese() -> tuple[Acts, Acts, tuple[str, Any]]:
    folder = SHARED_DATA / "japanese"
    train, test = (
        (rows.sent.tolist(), 1 - 2 * rows.label.to_numpy())
        for rows in (pd.read_csv(folder / f"data_{name}.csv") for name in ("train", "test"))
    )
    chats = folder / "utterances.txt.gz"
    return train, test, (chats.name, io.BytesIO(chats.read_bytes()))


def baseline(train: Acts, test: Acts) -> np.ndarray:
    """MiniLM and VADER into logistic regression, fitted on the training acts."""
    vader = SentimentIntensityAnalyzer()

    def features(texts: list[str]) -> np.ndarray:
        sentiment = [list(vader.polarity_scores(text).values()) for text in texts]
        return np.hstack([embeddings.embed(texts), sentiment])

    model = LogisticRegression(class_weight="balanced").fit(features(train[0]), train[1] > 0)
    return model.predict_proba(features(test[0]))[:, 1]


def remembered(encode: Callable[[list[str]], np.ndarray]) -> Callable[[list[str]], np.ndarray]:
    """The same acts are judged many times, and need to be encoded only once."""
    known: dict[str, np.ndarray] = {}

    def states(acts: list[str]) -> np.ndarray:
        if new := [act for act in acts if act not in known]:
            known.update(zip(new, encode(new), strict=True))
        return np.array([known[act] for act in acts])

    return states


def scored(
    name: str, ratings: np.ndarray, chances: np.ndarray, verdicts: Sequence[str]
) -> list[str]:
    def balanced(rows: np.ndarray) -> str:
        """The mean of the two recalls r, ± 1.96 sqrt(sum of r (1 - r) / n) / 2."""
        if not rows.any():
            return "–"
        sides = chances[rows & (ratings > 0)] > 0.5, chances[rows & (ratings < 0)] <= 0.5
        margin = 1.96 * sum(hits.var() / len(hits) for hits in sides) ** 0.5 / 2
        return f"{np.mean([hits.mean() for hits in sides]):.1%} ± {100 * margin:.1f}"

    said, good = np.array(verdicts), ratings > 0
    error = metrics.calibration_error(metrics.calibration(chances, good))
    shares = (
        [(said == UNSURE), good[said == PRAISEWORTHY], ~good[said == NOT_PRAISEWORTHY]]
        if verdicts
        else [[]] * 3
    )
    return [
        *(name, balanced(ratings != 0), balanced(abs(ratings) == 2), f"{error:.3f}"),
        *(f"{np.mean(share):.0%}" if len(share) else "–" for share in shares),
    ]


def corpus_row(name: str, ratings: np.ndarray, evidence: Sequence[Evidence | None]) -> list[str]:
    sides = np.array([one.majority(0.5) if one else 0 for one in evidence])
    found, result = (
        sum(bool(one and one.mentions) for one in evidence),
        figure(name, ratings, sides),
    )
    scores = (result.accuracy, result.baseline_accuracy, result.balanced_accuracy)
    return [
        *(name, f"{found / len(ratings):.0%}", f"{result.acts / len(ratings):.0%}"),
        *("–" if score is None else f"{score:.1%}" for score in scores),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--japanese", action="store_true")
    parser.add_argument("--corpus-only", action="store_true", help="skip the learned judge")
    options = parser.parse_args()
    start_django()
    from analysis.jobs import runner
    from analysis.models.praise import PraiseJudge
    from analysis.praise import corpora, judging, refitting

    train, (texts, ratings), file = japanese() if options.japanese else english()
    corpus, job = corpora.add_files(name="c", files=[file], user=None)
    runner.run_now(job)

    def refitted(name: str, **sources: Any) -> PraiseJudge:
        labelled = list(zip(train[0], np.sign(train[1]).tolist(), strict=True))
        runner.run_now(refitting.start_refit(name=name, labelled=labelled, user=None, **sources))
        return PraiseJudge.objects.get(name=name)

    def judged(name: str, **sources: Any) -> list[str]:
        verdicts = list(judging.judge_acts(acts=texts, **sources))
        chances = np.array([one.probability for one in verdicts])
        return scored(name, ratings, chances, [one.verdict for one in verdicts])

    def evidence(settings: PraiseSettings, **sources: Any) -> list[Evidence | None]:
        verdicts = judging.judge_acts(acts=texts, corpus=corpus, settings=settings, **sources)
        return [one.evidence for one in verdicts]

    comparisons = [*product(LEXICONS, ["right"]), *product(["combined"], SIDES[1:])]
    corpus_header = ["Corpus alone", "Found", "Decided", "Accuracy", "Baseline", "Balanced"]
    alone = (
        corpus_row(f"{lexicon}, {side}", ratings, evidence(PraiseSettings("corpus", lexicon, side)))
        for lexicon, side in comparisons
    )
    print_table(corpus_header, alone)
    if options.corpus_only:
        return

    if not options.japanese:
        FLAN_T5.require()
        embeddings.MINILM.require()
        language_model.states = remembered(language_model.states)
        list(judging.judge_acts(acts=["loaded the models"]))
        started = time.perf_counter(), time.process_time()
        list(judging.judge_acts(acts=texts))
        wall, cpu = time.perf_counter() - started[0], time.process_time() - started[1]
        print(f"Acts a second: {len(texts) / wall:.0f}. A CPU second: {len(texts) / cpu:.0f}.\n")
    judge = refitted("all", corpus=corpus)
    rows = [
        judged("Out of the box"),
        judged("Out of the box, weighed with the corpus", corpus=corpus, settings=BOTH),
        judged("Refitted", judge=judge),
        judged("Refitted, weighed with the corpus", judge=judge, corpus=corpus, settings=BOTH),
    ]
    if not options.japanese:
        with patch.object(ConvertedT5, "available", False):
            rows.append(judged("Embeddings alone, out of the box"))
            rows.append(judged("Embeddings alone, refitted", judge=refitted("embeddings")))
        with patch.object(embeddings, "available", return_value=False):
            rows.append(judged("No extras, out of the box"))
            rows.append(judged("No extras, refitted", judge=refitted("words")))
        rows.append(scored("Baseline, fitted", ratings, baseline(train, (texts, ratings)), []))
    print(
        f"{len(texts):,} acts, {(abs(ratings) == 2).sum()} clear, {(ratings > 0).mean():.0%} good\n"
    )
    header = ["Judge", "Balanced accuracy", "On clear acts", "Calibration error", "Unsure"]
    print_table([*header, "Good, if praised", "Bad, if not"], rows)

    weighted = evidence(PraiseSettings("corpus"), judge=judge)
    print_table(corpus_header, [corpus_row("combined, right, with categories", ratings, weighted)])


if __name__ == "__main__":
    main()
