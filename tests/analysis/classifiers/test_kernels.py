import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

from analysis.core.evaluation import assign_folds
from analysis.core.grid import settings
from analysis.core.grid.classifiers import classify, held_out_predictions, score_classifiers
from analysis.core.grid.estimator import PaperClassifier
from analysis.core.grid.folds import prepare
from analysis.core.learners import PAPER_CLASSIFIERS
from analysis.core.prediction.targets import make_target
from surveys.core.question import Option, Question
from tests.analysis.no_cache import run_without_numba_cache


def survey(people, classes, seed, items=30, levels=5):
    rng = np.random.default_rng(seed)
    traits = rng.standard_normal((people, 3))
    tendencies = traits[:, np.arange(items) % 3] + rng.standard_normal((people, items))
    answers = np.clip(np.round((tendencies / 5 + 0.5) * (levels - 1)), 0, levels - 1) + 1
    pull = traits @ rng.standard_normal((3, classes)) + rng.gumbel(size=(people, classes))
    return answers.astype(np.float32), pull.argmax(axis=1)


def fold_and_truth(classes, seed, train=200, test=600, **shape):
    items, labels = survey(train + test, classes, seed, **shape)
    return prepare(items[:train], labels[:train], items[train:]), labels[train:]


def reference(name, fold, seed):
    return fold.classes[
        PAPER_CLASSIFIERS[name](seed).fit(fold.train, fold.labels).predict(fold.test)
    ]


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(("classes", "levels"), [(2, 101), (4, 5)])
@pytest.mark.parametrize(
    ("name", "seeds"),
    [("random_forest", 2), ("decision_tree", 20), ("perceptron", 60), ("mlp", 24)],
)
def test_seeded_classifiers_agree_with_scikit_learn_within_seed_noise(name, seeds, classes, levels):
    fold, truth = fold_and_truth(classes, seed=classes, levels=levels)
    ours = np.array([classify(name, fold, seed) for seed in range(seeds)])
    theirs = np.array([reference(name, fold, seed) for seed in range(seeds)])

    accuracies = (np.array([ours, theirs]) == truth).mean(axis=2)
    standard_error = np.sqrt(accuracies.var(axis=1, ddof=1).sum() / seeds)
    seed_noise = max(accuracies[1].std(ddof=1), 3 * standard_error, 0.01)
    assert accuracies[0].mean() == pytest.approx(accuracies[1].mean(), abs=seed_noise)
    # Person by person too, ours is as like theirs as two of their seeds are alike.
    between = (ours[:, None] == theirs).mean()
    within = (theirs[:, None] == theirs).mean(axis=2)[np.triu_indices(seeds, 1)].mean()
    assert between == pytest.approx(within, abs=0.03)


@pytest.mark.parametrize("classes", [2, 5])
@pytest.mark.parametrize("name", ["knn", "svm_linear", "svm_poly", "svm_rbf"])
def test_unseeded_classifiers_give_scikit_learns_predictions(name, classes):
    # With few levels many neighbours are equally near, and either may be taken.
    fold, _ = fold_and_truth(classes, seed=1, levels=101 if name == "knn" else 5)
    assert (classify(name, fold, 0) == reference(name, fold, 0)).mean() > 0.99


@pytest.mark.parametrize("name", ["svm_linear", "svm_poly", "svm_rbf"])
def test_a_committee_is_about_as_accurate_as_one_machine(name):
    fold, truth = fold_and_truth(3, seed=2, train=1800, test=2000)
    committee = (classify(name, fold, 0, approximate=True) == truth).mean()
    assert committee == pytest.approx((reference(name, fold, 0) == truth).mean(), abs=0.015)


def test_preparation_is_scikit_learns_pipeline():
    items, labels = survey(240, 4, seed=3, items=50)
    items[np.random.default_rng(0).random(items.shape) < 0.1] = np.nan
    pipeline = make_pipeline(SimpleImputer(strategy="median"), SelectKBest(k=20), MinMaxScaler())
    fold = prepare(items[:200], labels[:200], items[200:])
    assert fold.train == pytest.approx(pipeline.fit_transform(items[:200], labels[:200]), abs=1e-6)
    assert fold.test == pytest.approx(pipeline.transform(items[200:]), abs=1e-6)


def test_coin_flips_score_a_half_however_many_items_the_filter_may_choose_from():
    rng, accuracies = np.random.default_rng(0), []
    for _ in range(6):
        items, flips = rng.integers(1, 6, (100, 600)).astype(np.float32), np.arange(100) % 2
        guesses = held_out_predictions(items, flips, assign_folds(flips, seed=0), seed=0)
        accuracies += [(each == flips).mean() for each in guesses.values()]
    assert np.mean(accuracies) == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize("name", ["random_forest", "decision_tree"])
def test_a_prediction_does_not_depend_on_who_else_is_asked_about(name):
    items, labels = survey(150, 3, seed=4, levels=40)
    model = PaperClassifier(name).fit(items[:120], labels[:120])
    assert model.predict(items[120:]).tolist() == [model.predict([row])[0] for row in items[120:]]


@given(
    people=st.integers(2, 40),
    items=st.integers(0, 25),
    levels=st.sampled_from([1, 2, 5, 255]),
    classes=st.sampled_from([1, 2, 7, 255]),
    missing=st.sampled_from([0, 0.3, 1]),
    seed=st.integers(0, 2**31),
)
def test_any_table_gives_predictions_among_the_training_classes(
    people, items, levels, classes, missing, seed
):
    rng = np.random.default_rng(seed)
    answers = rng.integers(levels, size=(people + 3, items)).astype(np.float32)
    answers[rng.random(answers.shape) < missing] = np.nan
    labels = rng.integers(classes, size=people)
    fold = prepare(answers[:people], labels, answers[people:])
    for name in PAPER_CLASSIFIERS:
        predicted = classify(name, fold, seed)
        assert len(predicted) == 3
        assert set(predicted) <= set(labels)
        assert (predicted == classify(name, fold, seed)).all()


def test_a_very_large_study_is_scored_on_a_sample(monkeypatch):
    monkeypatch.setattr(settings, "MOST_PEOPLE", 50)
    items, labels = survey(200, 3, seed=5)
    options = [Option(code=code, label=str(code)) for code in (1, 2, 3)]
    target = make_target(Question(key="q", text="Q", options=options), labels + 1)
    assert {scores.n for scores in score_classifiers(items, target, seed=0).values()} == {50}


def test_kernels_run_where_no_cache_can_be_written(tmp_path):
    code = (
        "from numpy import uint64; from analysis.core.compiling import advance\n"
        "print(advance(uint64(0)))"
    )
    printed = run_without_numba_cache(code, tmp_path)
    assert int(printed) == 1442695040888963407
