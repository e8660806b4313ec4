"""The descriptor paper's fifteen learners, and its forward selection of feature groups."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy.sparse import csr_array, hstack
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.naive_bayes import BernoulliNB, MultinomialNB
from sklearn.svm import LinearSVC

from analysis.core.evaluation import assign_folds, splits
from analysis.core.text import online
from analysis.core.text.bags import Bag, Features
from analysis.core.text.classifying import classify
from analysis.core.text.labels import LEVELS, Label, Predictor
from analysis.core.text.methods import WORD_BAGS
from analysis.core.text.online import OnlineLearner
from analysis.core.text.scoring import reciprocal_ranks
from analysis.core.text.settings import TextSettings

MOST_WORDS = 2000
INNER_FOLDS = 3
# From this many texts on, groups are selected on one inner split to save time.
TEXTS_FOR_ONE_SPLIT = 300


def _passive_aggressive(rule: str, limit: float, seed: int) -> SGDClassifier:
    return SGDClassifier(
        penalty=None, learning_rate=rule, eta0=limit, max_iter=online.PASSES, random_state=seed
    )


LEARNERS: dict[str, Callable[[int], Any]] = {
    "maxent": lambda seed: LogisticRegression(max_iter=200),
    "bernoulli_bayes": lambda seed: BernoulliNB(),
    "multinomial_bayes": lambda seed: MultinomialNB(),
    "dual_averaging": lambda seed: OnlineLearner(online.DUAL_AVERAGING, seed),
    "pa": lambda seed: _passive_aggressive("pa1", 1e9, seed),
    "pa1": lambda seed: _passive_aggressive("pa1", 1, seed),
    "pa2": lambda seed: _passive_aggressive("pa2", 1, seed),
    "winnow": lambda seed: OnlineLearner(online.WINNOW, seed),
    "arow": lambda seed: OnlineLearner(online.AROW, seed),
    "cw": lambda seed: OnlineLearner(online.CW, seed),
    "scw1": lambda seed: OnlineLearner(online.SCW1, seed),
    "scw2": lambda seed: OnlineLearner(online.SCW2, seed),
    "sgd_l1": lambda seed: SGDClassifier("log_loss", penalty="l1", max_iter=20, random_state=seed),
    "svm_l1_loss": lambda seed: LinearSVC(loss="hinge", dual=True, max_iter=200, random_state=seed),
    "svm_l2_loss": lambda seed: LinearSVC(dual=True, max_iter=200, random_state=seed),
}


def fit(
    learner: str, features: Features, actual: np.ndarray, label: Label, settings: TextSettings
) -> Predictor:
    scalers = {group: _scaler(group, bag) for group, bag in features.items()}

    def joined(some: Features) -> csr_array:
        return hstack([scale(some[group]) for group, scale in scalers.items()], format="csr")

    levels = label.bins(actual, LEVELS)
    predict = classify(LEARNERS[learner](settings.seed), joined(features), actual, levels, label)
    return lambda new: predict(joined(new))


def select_groups(
    learner: str,
    features: Features,
    actual: np.ndarray,
    authors: np.ndarray,
    label: Label,
    settings: TextSettings,
) -> list[str]:
    """Add the group that most raises mean reciprocal rank on inner folds, until none does."""
    levels = label.bins(actual, LEVELS)
    inner = list(
        splits(assign_folds(levels, seed=settings.seed, folds=INNER_FOLDS, groups=authors))
    )
    trials = []
    for train, test in inner[:1] if len(actual) >= TEXTS_FOR_ONE_SPLIT else inner:
        scaled = {group: _scaler(group, bag.take(train))(bag) for group, bag in features.items()}
        trials.append(
            (train, test, {group: (all[train], all[test]) for group, all in scaled.items()})
        )

    def merit(groups: Sequence[str]) -> float:
        ranks = []
        for train, test, blocks in trials:
            seen, unseen = (
                hstack([blocks[g][side] for g in groups], format="csr") for side in (0, 1)
            )
            model = LEARNERS[learner](settings.seed)
            predict = classify(model, seen, actual[train], levels[train], label)
            ranks.append(reciprocal_ranks(label, actual[test], predict(unseen)))
        return float(np.concatenate(ranks).mean())

    return forward_selection(list(features), merit)


def forward_selection(candidates: list[str], merit: Callable[[Sequence[str]], float]) -> list[str]:
    """
    >>> forward_selection(["a", "b", "c"], lambda some: 2 * ("c" in some) + ("a" in some))
    ['c', 'a']
    """
    chosen: list[str] = []
    best = -np.inf
    while merits := {one: merit([*chosen, one]) for one in candidates if one not in chosen}:
        winner = max(merits, key=merits.__getitem__)
        if merits[winner] <= best:
            break
        chosen.append(winner)
        best = merits[winner]
    return chosen


def _scaler(group: str, training: Bag) -> Callable[[Bag], csr_array]:
    """Logs of counts, kept non-negative for Bayes and Winnow, on a like scale in every group."""
    names = training.commonest(MOST_WORDS, min_texts=2)
    largest = np.log1p(training.columns(names).max(axis=0).toarray())

    def scale(bag: Bag) -> csr_array:
        values = bag.columns(names).astype(np.float64).log1p()
        if group in WORD_BAGS:
            values.data /= np.repeat(np.sqrt(values.power(2).sum(axis=1)), np.diff(values.indptr))
        else:
            values.data /= np.maximum(largest, 1e-9)[values.indices]
        return values

    return scale
