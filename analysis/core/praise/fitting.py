"""Fitting the learned judge to the built-in list, and to a user's labelled acts beside it."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from analysis.core.evaluation import assign_folds, held_out
from analysis.core.praise import learned
from analysis.core.praise.acts import LISTS, Act
from analysis.core.praise.features import describe
from analysis.core.praise.learned import Judge
from analysis.core.praise.reading import LANGUAGES
from analysis.core.text.embeddings import embed

LABELS = {"bad": -1, "neutral": 0, "good": 1}
WORD_WEIGHT, WORD_WEIGHT_ALONE = 0.15, 0.5
PENALTY = 0.3
CALIBRATION_FOLDS = 5
# Beside a user's acts, the whole built-in list counts as this many when calibrating.
LIST_COUNTS_AS = 30


def built_in_acts(language: str) -> tuple[list[Act], list[int]]:
    listed = [
        (LANGUAGES[language].parse(line), label)
        for name, label in LABELS.items()
        for line in (LISTS / language / f"{name}.txt").read_text("utf-8").splitlines()
    ]
    return [act for act, _ in listed], [label for _, label in listed]


class Examples:
    """A user's acts (labelled -1, 0 or 1) followed by the built-in ones, ready to fit on."""

    def __init__(
        self, language: str, embeddings: bool, acts: Sequence[Act] = (), labels: Sequence[int] = ()
    ) -> None:
        listed, listed_labels = built_in_acts(language)
        self.listed = np.arange(len(listed)) + len(acts)
        acts = [*acts, *listed]
        self.negated = np.array([act.negated for act in acts])
        self.labels = np.array([*labels, *listed_labels]) * np.where(self.negated, -1, 1)
        self.groups = np.array([act.gist for act in acts])
        self.word_weight = WORD_WEIGHT if embeddings else WORD_WEIGHT_ALONE
        vectorizer = DictVectorizer()
        self.words = vectorizer.fit_transform(map(describe, acts))
        self.features = np.array(vectorizer.feature_names_)
        self.vectors = embed([act.affirmative for act in acts]) if embeddings else np.empty((0, 0))
        self.similar = learned.similarity(self.vectors, self.vectors)

    def fit(self, own_rows: np.ndarray) -> Judge:
        """Fit on the built-in acts and these of the user's."""
        rows = np.concatenate([own_rows, self.listed])
        labels = self.labels[rows]
        folds = assign_folds(labels, seed=0, folds=CALIBRATION_FOLDS, groups=self.groups[rows])
        scores = held_out(
            lambda train, test: self._scores(self._solve(rows[train]))[rows[test]], folds
        )
        counts = np.ones(len(rows))
        if len(own_rows):
            counts[len(own_rows) :] = LIST_COUNTS_AS / len(self.listed)
        sided, weights = labels != 0, self._solve(rows)
        return Judge(
            features=self.features,
            feature_weights=self.word_weight * (self.words.T @ weights),
            examples=self.vectors,
            example_weights=weights,
            good_curve=_curve(learned.good_inputs(scores)[sided], labels[sided] > 0, counts[sided]),
            neutral_curve=_curve(learned.neutral_inputs(scores), ~sided, np.ones(len(rows))),
        )

    def chances(self, judge: Judge, rows: np.ndarray) -> np.ndarray:
        """The probabilities that a judge from `fit` gives these rows, from the features at hand."""
        scores = self._scores(judge.example_weights)[rows]
        return learned.chances(scores, self.negated[rows], judge.good_curve, judge.neutral_curve)

    def _scores(self, weights: np.ndarray) -> np.ndarray:
        scores = self.word_weight * (self.words @ (self.words.T @ weights))
        return scores + self.similar @ weights.astype(np.float32) if self.similar.size else scores

    def _solve(self, rows: np.ndarray) -> np.ndarray:
        """Solve kernel ridge regression, (K + lambda I) alpha = y, on these rows.

        K = word_weight XX' + the embeddings' Gaussian kernel, and lambda is PENALTY. The result is
        alpha, (examples, 2), zero outside `rows`. Conjugate gradients need no copy of K.
        """
        used = np.isin(np.arange(len(self.labels)), rows)
        system = LinearOperator(
            (len(used), len(used)),
            lambda weights: used * self._scores(weights) + PENALTY * weights,
            dtype=float,
        )
        targets = (self.labels, self.labels == 0)
        return np.column_stack([cg(system, 1.0 * used * one, rtol=1e-3)[0] for one in targets])


def fit_built_in(language: str, embeddings: bool) -> Judge:
    return Examples(language, embeddings).fit(np.arange(0))


def _curve(inputs: np.ndarray, happened: np.ndarray, counts: np.ndarray) -> np.ndarray:
    # Multiplying the sample weights by ten divides the default penalty by ten.
    model = LogisticRegression(fit_intercept=False)
    return model.fit(inputs, happened, sample_weight=10 * counts).coef_[0]
