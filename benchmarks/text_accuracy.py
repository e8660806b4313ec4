"""Held-out accuracy on the essays of Pennebaker & King (1999), from ../shared.

`ensemble` sets the default method beside tuned tf-idf, `papers` checks the papers' findings, and
`small` tries simulated scores on small corpora.
Sentence embeddings are made once, which takes some minutes, and kept in the user's cache folder.
"""

from argparse import ArgumentParser
from collections.abc import Iterator
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from platformdirs import user_cache_dir
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV

from analysis.core.evaluation import held_out
from analysis.core.text import densities, embeddings, ensemble, storage
from analysis.core.text.bags import Bag, take
from analysis.core.text.documents import Documents
from analysis.core.text.labels import GroundTruth, Label, RawPrediction
from analysis.core.text.methods import METHODS, methods_named
from analysis.core.text.reading import read_corpus
from analysis.core.text.scoring import Figures, interval_by_author, score_method
from analysis.core.text.settings import TextSettings
from analysis.core.text.simulation import simulate_writing
from analysis.core.text.training import evaluate, features_for, folds_of
from benchmarks.harness import SHARED_DATA, print_table
from surveys.core.tables.user_file import UserFile

ESSAYS = SHARED_DATA / "essays"
VECTORS = Path(user_cache_dir("persense-benchmarks")) / "essay-vectors.npz"


def tuned_tfidf(
    documents: Documents, truth: GroundTruth, settings: TextSettings
) -> list[RawPrediction]:
    """The usual recipe: scikit-learn's tf-idf and logistic regression, tuned inside each fold."""
    counts = CountVectorizer().fit_transform(documents.texts)
    learner = LogisticRegression(solver="liblinear", dual=True)
    search = GridSearchCV(learner, {"C": [0.3, 1, 3]}, cv=3, scoring="neg_log_loss")

    def of_fold(train: np.ndarray, test: np.ndarray) -> np.ndarray:
        common = counts[:, counts[train].getnnz(axis=0) > 1]
        values = TfidfTransformer(sublinear_tf=True).fit(common[train]).transform(common)
        fitted = (search.fit(values[train], actual[train]) for actual in truth.values.T)
        return np.column_stack([one.predict_proba(values[test])[:, 1] for one in fitted])

    return [RawPrediction(values) for values in held_out(of_fold, folds_of(truth, settings)).T]


def accuracies(figures: Figures) -> list[str]:
    mean = figures["mean"]
    interval = f"{mean['accuracy']:.1%} ({mean['accuracy_low']:.1%} to {mean['accuracy_high']:.1%})"
    return [*(f"{one['accuracy']:.1%}" for one in figures["labels"]), interval]


def ensemble_rows(
    documents: Documents, truth: GroundTruth, seeds: list[int]
) -> Iterator[list[object]]:
    method = METHODS["ensemble"]
    installs = {"base install": documents.features(["length", *method.groups])}
    if embeddings.available():
        installs["with embeddings"] = features_for(method, documents)
        VECTORS.parent.mkdir(parents=True, exist_ok=True)
        VECTORS.write_bytes(storage.dump(documents.vectors))

    def hits(raws: list[RawPrediction]) -> np.ndarray:
        return 1.0 * (np.column_stack([raw.values > 0.5 for raw in raws]) == truth.values)

    for settings in (TextSettings(seed=seed) for seed in seeds):
        peer = tuned_tfidf(documents, truth, settings)
        figures = score_method(truth, peer, None, folds_of(truth, settings))
        majority = [
            f"{one['baseline_accuracy']:.1%}" for one in (*figures["labels"], figures["mean"])
        ]
        yield [settings.seed, "Majority", *majority, "", ""]
        yield [settings.seed, "Tuned tf-idf", *accuracies(figures), "", ""]
        for name, features in installs.items():
            ours = evaluate(method, features, truth, settings)
            low, high = interval_by_author(hits(ours.raws) - hits(peer), truth.authors)
            lead = f"{50 * (low + high):+.1f} ({100 * low:+.1f} to {100 * high:+.1f})"
            error = f"{ours.figures['mean']['calibration_error']:.3f}"
            yield [settings.seed, f"Ensemble, {name}", *accuracies(ours.figures), lead, error]


def paper_rows(
    documents: Documents, truth: GroundTruth, liwc: Bag, names: str
) -> Iterator[list[object]]:
    for method in methods_named(names):
        reduces = method.groups == ("categories",)
        features = {"categories": liwc} if reduces else features_for(method, documents)
        figures = evaluate(method, features, truth, TextSettings(seed=1)).figures
        mean = figures["mean"]
        others = [f"{mean[name]:.3f}" for name in ("precision", "f_measure")]
        yield [method.key, *accuracies(figures), *others, f"{mean.get('size_reduction', 0):.0%}"]


def confidence_rows(documents: Documents, truth: GroundTruth) -> Iterator[list[object]]:
    settings = TextSettings(seed=1)
    examine = partial(densities.fit_and_calibrate, documents.features(densities.GROUPS), truth)
    folds = folds_of(truth, settings)
    labels = [examine(column, settings, folds)[1] for column in range(len(truth.labels))]
    for number, fifths in enumerate(zip(*labels, strict=True), 1):
        means = pd.DataFrame(fifths).mean()
        yield [number, *(f"{means[name]:.0%}" for name in ("claimed", "calibrated", "right"))]


def small_rows(essays: list[str]) -> Iterator[list[object]]:
    """Simulated scores. Each text is the start of an essay, then a diary with a planted signal."""
    scores = np.random.default_rng(1).normal(size=(900, 5))
    labels = [Label(trait, -4, 4) for trait in "OCEAN"]
    truth, test = GroundTruth(labels, scores, np.arange(900)), np.arange(300, 900)
    for signal in (0, 1):
        diaries = simulate_writing(dict(zip("OCEAN", scores.T, strict=True)), seed=2, signal=signal)
        texts = [f"{essay[:1000]} {diary}" for essay, diary in zip(essays, diaries, strict=False)]
        documents = Documents(texts)
        for key, size in product(("tfidf", "ensemble"), (60, 300)):
            features, train = documents.features(["length", *METHODS[key].groups]), np.arange(size)
            model = ensemble.fit(take(features, train), truth.take(train))
            estimate, low, high = model.estimate(take(features, test)).transpose(2, 0, 1)
            actual = scores[test]
            error = np.mean((estimate - actual) ** 2) / np.mean(
                (scores[train].mean(0) - actual) ** 2
            )
            yield [
                signal,
                key,
                size,
                f"{1 - error:z.2f}",
                f"{np.mean((low <= actual) & (actual <= high)):.1%}",
            ]


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument(
        "part", nargs="?", choices=["ensemble", "papers", "small"], default="ensemble"
    )
    parser.add_argument("--seeds", type=int, nargs="+", default=[1])
    parser.add_argument("--methods", default="densities,descriptors,reduction")
    options = parser.parse_args()
    content = (ESSAYS / "essays.csv").read_bytes()
    corpus = read_corpus(UserFile(content, "essays.csv"), text="TEXT", labels="cEXT:cOPN")
    if options.part == "small":
        header = ["Simulated signal", "Method", "Texts", "R² on 600 others", "Inside the interval"]
        print_table(header, small_rows(list(corpus.texts)))
        return
    vectors = storage.load(VECTORS.read_bytes()) if VECTORS.exists() else None
    documents, truth = Documents(corpus.texts, vectors=vectors), corpus.truth
    traits = [*(label.name for label in truth.labels), "Mean (95% interval)"]
    print(f"{len(corpus.texts):,} essays, 10 folds.\n")
    if options.part == "ensemble":
        header = ["Fold seed", "Method", *traits, "Points over tf-idf", "Calibration error"]
        print_table(header, ensemble_rows(documents, truth, options.seeds))
        return
    authors = pd.read_csv(ESSAYS / "essays.csv", usecols=["AUTHID"]).AUTHID.iloc[corpus.rows]
    table = pd.read_csv(ESSAYS / "liwc_features.csv", index_col=0).loc[authors]
    liwc = Bag.dense(table.columns, table.to_numpy())
    header = ["Densities, by confidence (fifths)", "Claimed", "Calibrated", "Right"]
    print_table(header, confidence_rows(documents, truth))
    header = ["Method", *traits, "Precision", "F-measure", "Size reduction"]
    print_table(header, paper_rows(documents, truth, liwc, options.methods))


if __name__ == "__main__":
    main()
