"""Fitting the learned judge to the built-in list, and to a user's labelled acts beside it."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy.sparse.linalg import LinearOperator, cg
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression

from analysis.core.evaluation import assign_folds, held_out
from analysis.core.praise import language_model, learned
from analysis.core.praise.acts import LISTS, Act
from analysis.core.praise.encoders import Encoder, joint_vectors
from analysis.core.praise.features import describe
from analysis.core.praise.learned import Judge
from analysis.core.praise.reading import LANGUAGES
from analysis.core.text.embeddings import embed

LABELS = {"bad": -1, "neutral": 0, "good": 1}
WORD_WEIGHTS = {Encoder.WORDS: 0.5, Encoder.EMBEDDINGS: 0.15, Encoder.LANGUAGE_MODEL: 0.05}
PENALTY = 0.3
CALIBRATION_FOLDS = 5
# Beside a user's acts, the whole built-in list counts as this many when calibrating.
LIST_COUNTS_AS = 30
ACTS_BETWEEN_REPORTS = 200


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
        self,
        language: str,
        encoder: Encoder,
        acts: Sequence[Act] = (),
        labels: Sequence[int] = (),
        on_encoded: Callable[[float], None] = lambda share: None,
    ) -> None:
        # The list keeps its own wording, from which the judge learns that giving up is bad.
        listed, listed_labels = built_in_acts(language)
        acts = [act.paraphrase or act for act in acts]
        self.listed = np.arange(len(listed)) + len(acts)
        self.omitted = np.array([act.omitted for act in (*acts, *listed)])
        acts = [encoder.view(act) for act in (*acts, *listed)]
        self.negated = np.array([act.negated for act in acts])
        self.labels = np.array([*labels, *listed_labels]) * np.where(self.negated, -1, 1)
        self.groups = np.array([act.gist for act in acts])
        self.word_weight = WORD_WEIGHTS[encoder]
        vectorizer = DictVectorizer()
        self.words = vectorizer.fit_transform(map(describe, acts))
        self.features = np.array(vectorizer.feature_names_)
        self.vectors, self.centre, self.spread = np.empty((0, 0)), np.empty(0), np.empty(0)
        texts = [act.affirmative for act in acts]
        if encoder is Encoder.EMBEDDINGS:
            self.vectors = embed(texts)
        elif encoder is Encoder.LANGUAGE_MODEL:
            self._encode(texts, on_encoded)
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
            examples=self.vectors.astype(np.float16),  # precise enough, and half the size
            example_weights=weights,
            good_curve=_curve(learned.good_inputs(scores)[sided], labels[sided] > 0, counts[sided]),
            neutral_curve=_curve(learned.neutral_inputs(scores), ~sided, np.ones(len(rows))),
            state_centre=self.centre,
            state_spread=self.spread,
        )

    def chances(self, judge: Judge, rows: np.ndarray) -> np.ndarray:
        """The probabilities that a judge from `fit` gives these rows, from the features at hand."""
        scores = self._scores(judge.example_weights)[rows]
        return judge.chances(scores, self.negated[rows], self.omitted[rows])

    def _encode(self, texts: list[str], on_encoded: Callable[[float], None]) -> None:
        own, parts = texts[: self.listed[0]], []
        for start in range(0, len(own), ACTS_BETWEEN_REPORTS):
            on_encoded(start / len(own))
            parts.append(language_model.states(own[start : start + ACTS_BETWEEN_REPORTS]))
        listed = language_model.kept_states(texts[len(own) :])
        self.centre, self.spread = listed.mean(axis=0), listed.std(axis=0)
        self.vectors = joint_vectors(texts, np.vstack([*parts, listed]), self.centre, self.spread)

    def _scores(self, weights: np.ndarray) -> np.ndarray:
        scores = self.word_weight * (self.words @ (self.words.T @ weights))
        return scores + self.similar @ weights.astype(np.float32) if self.similar.size else scores

    def _solve(self, rows: np.ndarray) -> np.ndarray:
        """Solve kernel ridge regression, (K + lambda I) alpha = y, on these rows.

        K = word_weight XX' + the vectors' Gaussian kernel, and lambda is PENALTY. The result is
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


def fit_built_in(language: str, encoder: Encoder) -> Judge:
    return Examples(language, encoder).fit(np.arange(0))


def _curve(inputs: np.ndarray, happened: np.ndarray, counts: np.ndarray) -> np.ndarray:
    # Multiplying the sample weights by ten divides the default penalty by ten.
    model = LogisticRegression(fit_intercept=False)
    return model.fit(inputs, happened, sample_weight=10 * counts).coef_[0]
