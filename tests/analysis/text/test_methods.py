from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn.linear_model import Ridge
from sklearn.metrics import roc_auc_score

from analysis.core import learners
from analysis.core.text import (
    densities,
    ensemble,
    fitting,
    group_learners,
    ridge,
    storage,
    training,
)
from analysis.core.text.bags import Bag
from analysis.core.text.classifying import class_scores, fit_quietly
from analysis.core.text.documents import Documents
from analysis.core.text.labels import GroundTruth, Label
from analysis.core.text.methods import METHODS, Family
from analysis.core.text.settings import TextSettings
from surveys.core.errors import InputError
from tests.analysis.text import planted

QUICK = TextSettings(folds=3, select_groups=False)


@pytest.fixture(scope="module")
def strong():
    corpus = planted.corpus(planted.table(90, signal=3, sentences=25))
    return corpus, Documents(corpus.texts)


def evaluate(key, corpus, documents=None, settings=QUICK):
    features = training.features_for(METHODS[key], documents or Documents(corpus.texts))
    return training.evaluate(METHODS[key], features, corpus.truth, settings)


@pytest.mark.parametrize("key", sorted(METHODS.keys() - {"embeddings", "descriptors_paper"}))
def test_every_method_finds_a_planted_signal(key, strong, monkeypatch):
    monkeypatch.setattr(learners, "FOREST_TREES", 20)
    score, classes = evaluate(key, *strong).figures["labels"]
    assert score["correlation"] > 0.25
    assert classes["accuracy"] > 0.6


def test_the_papers_index_ranks_writers_by_a_planted_signal(strong):
    """It takes silence for a low level, so its order tells more than its cut at 0.5."""
    evaluation = evaluate("descriptors_paper", *strong)
    assert evaluation.figures["labels"][0]["correlation"] > 0.25
    # Chance gives 0.5.
    assert roc_auc_score(strong[0].truth.values[:, 1], evaluation.raws[1].values) > 0.75


def test_the_papers_index_has_the_values_of_its_formula():
    """(h + L - l) / (H + L), where H and L are 15 and 6 for E, and 14 and 4 for N."""
    texts = [
        "I bought some bread.",
        "I am talkative and sociable. I am not calm.",
        "I am shy, quiet and shy. I am stable.",
        "I am tense, anxious, nervous, moody, touchy and fearful.",
    ]
    labels = [Label("E", 1, 5), Label("N", 0, 1, ("n", "y"))]
    truth = GroundTruth(labels, np.zeros((4, 2)), np.arange(4))
    features = Documents(texts).features(["descriptors"])
    model = fitting.fit(METHODS["descriptors_paper"], features, truth, QUICK)
    score, classes = model.predict(features)
    np.testing.assert_allclose(score.values, 1 + 4 * np.array([6, 8, 4, 6]) / 21)
    np.testing.assert_allclose(classes.values, np.array([4, 5, 3, 10]) / 18)


@pytest.mark.parametrize("key", ["ensemble", "densities", "categories_gain_logistic", "groups_pa1"])
def test_a_held_out_label_never_reaches_its_own_estimate(key, strong):
    corpus, documents = strong
    # Folds are dealt by the first label, so changing the second leaves them as they are.
    held = training.folds_of(corpus.truth, QUICK) == 0
    values = corpus.truth.values.copy()
    values[held, 1] = 1 - values[held, 1]
    changed = replace(corpus, truth=replace(corpus.truth, values=values))
    before, after = (evaluate(key, one, documents).raws[1].values for one in (corpus, changed))
    np.testing.assert_array_equal(before[held], after[held])
    assert not np.array_equal(before[~held], after[~held])


@pytest.mark.parametrize("width", [5, 40])
def test_closed_form_errors_equal_refitting_without_the_author(width):
    random = np.random.default_rng(width)
    values, target = random.normal(size=(20, width)), random.normal(size=(20, 1))
    values, target = values - values.mean(axis=0), target - target.mean()
    authors = random.integers(12, size=20)
    sizes, basis = ridge._spectrum(values)
    errors = ridge.left_out_errors(basis, (sizes / (sizes + 3))[None], target, authors)[0, :, 0]
    for own in (authors == author for author in set(authors)):
        refitted = Ridge(3).fit(values[~own], target[~own, 0]).predict(values[own])
        np.testing.assert_allclose(errors[own], target[own, 0] - refitted, atol=1e-8)


@pytest.mark.parametrize(("signal", "least_r2"), [(0, -0.03), (1, 0.45)])
def test_the_ensemble_is_calibrated_on_new_texts(signal, least_r2):
    known, new = (planted.corpus(planted.table(n, seed=n, signal=signal)) for n in (200, 500))
    features = [
        training.features_for(METHODS["ensemble"], Documents(c.texts)) for c in (known, new)
    ]
    estimates = ensemble.fit(features[0], known.truth).estimate(features[1])
    (estimate, low, high), (score, classes) = estimates[:, 0].T, new.truth.values.T
    assert 1 - np.mean((estimate - score) ** 2) / score.var() > least_r2
    assert 0.91 < np.mean((low <= score) & (score <= high)) < 0.985
    chance = estimates[:, 1, 0]
    assert np.maximum(chance, 1 - chance).mean() == pytest.approx(
        np.mean((chance > 0.5) == classes), abs=0.06
    )


def test_recognising_an_author_is_not_taken_for_signal():
    frame = planted.table(30, signal=0)
    frame = frame.loc[frame.index.repeat(4)].assign(who=np.arange(120) // 4)
    frame["text"] += [f" Entry {row}." for row in range(120)]
    leaky = evaluate("ensemble", planted.corpus(frame)).figures["labels"][0]
    fair = evaluate("ensemble", planted.corpus(frame, author="who")).figures["labels"][0]
    assert leaky["rmse"] < 0.5 * leaky["baseline_rmse"]
    assert 0.9 < fair["rmse"] / fair["baseline_rmse"] < 1.15


def test_missing_labels_and_a_rare_class_do_not_stop_training():
    frame = planted.table(40).assign(N=["y"] + ["n"] * 39)
    frame.loc[:9, "E"] = np.nan
    for key in ("ensemble", "densities", "categories_pca_linear_svm", "groups_maxent"):
        score, classes = evaluate(key, planted.corpus(frame)).figures["labels"]
        assert (score["n"], classes["baseline_accuracy"]) == (30, 39 / 40)


def test_densities_are_normalised_by_bin_size_and_multiplied():
    texts = ["sad happy"] * 20 + ["happy happy happy sad"] * 10
    features = Documents(texts).features(densities.GROUPS)
    scores, label = np.repeat([0.1, 0.9], [20, 10]), Label("N", 0, 1)
    model = densities.fit(features, scores, label, TextSettings(bins=2))
    assert model.adjectives == ["happy", "sad"]
    happy = np.array([20 + 4 / 3, 30 + 2 / 3]) / [20, 10]
    np.testing.assert_allclose(model.shares, [happy / happy.sum(), [0.5, 0.5]])
    new = Documents(["happy, happy and sad"]).features(densities.GROUPS)
    assert model.predict(new).values.tolist() == [0.75]
    confidence = densities.confidence(model.log_product(new["adjectives"]))
    assert confidence[0] == pytest.approx(2 * np.log10(happy[1] / happy[0]))
    assert densities.fit(
        features, scores, label, TextSettings(min_adjective_uses=40)
    ).adjectives == ["happy"]
    with pytest.raises(InputError, match="filters leave 0 texts"):
        densities.fit(features, scores, label, TextSettings(trim=0.2))


def test_calibration_removes_the_confidence_that_densities_find_in_noise():
    corpus = planted.corpus(planted.table(150, signal=0, sentences=60))
    features, folds = Documents(corpus.texts).features(densities.GROUPS), np.arange(150) % 5
    surest = densities.fit_and_calibrate(features, corpus.truth, 1, TextSettings(), folds)[1][-1]
    assert surest["claimed"] > 0.75
    assert surest["calibrated"] < 0.62


def test_reductions_report_their_size():
    random = np.random.default_rng(0)
    classes, values = np.arange(200) % 2.0, random.normal(size=(200, 10))
    values[:, 0] += 3 * classes
    values[:, 5:] = values[:, 1:2]
    truth = GroundTruth([Label("x", 0, 1, ("n", "y"))], classes[:, None], np.arange(200))
    features = {"categories": Bag.dense("abcdefghij", values)}
    for reduction, expected in (("all", 0), ("gain", 0.9), ("pca", 0.5)):
        method = METHODS[f"categories_{reduction}_logistic"]
        mean = training.evaluate(method, features, truth, QUICK).figures["mean"]
        assert mean["size_reduction"] == pytest.approx(expected)
        assert mean["f_measure"] > 0.85


@pytest.mark.parametrize("name", group_learners.LEARNERS)
def test_each_learner_separates_three_classes(name):
    classes = np.arange(90) % 3
    noise = np.random.default_rng(0).random((90, 5)) < 0.2
    values = csr_array(np.hstack([np.eye(3)[classes], noise]))
    learner = fit_quietly(group_learners.LEARNERS[name](0), values[:60], classes[:60])
    assert (class_scores(learner, values[60:]).argmax(axis=1) == classes[60:]).all()


def test_forward_selection_picks_the_group_that_tells():
    classes = np.arange(60) % 2.0
    noise = Bag.dense("ab", np.random.default_rng(0).random((60, 2)))
    features = {"tags": noise, "relations": Bag.dense("ab", np.eye(2)[classes.astype(int)])}
    label = Label("x", 0, 1, ("n", "y"))
    chosen = group_learners.select_groups("arow", features, classes, np.arange(60), label, QUICK)
    assert chosen == ["relations"]


@pytest.mark.parametrize(
    "key", ["ensemble", "densities", "adjectives_knn", "descriptors", "groups_arow"]
)
def test_a_stored_model_gives_the_same_estimates(key, strong):
    corpus, documents = strong
    settings = replace(QUICK, select_groups=METHODS[key].family is Family.GROUPS)
    model, _ = training.train(METHODS[key], documents, corpus, settings)
    texts = [planted.OUTGOING, planted.RETIRING, "Hello."]
    estimates, reasons = storage.load(storage.dump(model)).assess(texts)
    np.testing.assert_array_equal(estimates, model.assess(texts)[0])
    assert estimates[0, 0, 0] > estimates[1, 0, 0]
    assert np.isnan(estimates[2]).all()
    assert reasons[2].startswith("Too short")


def test_the_words_that_moved_an_estimate_are_the_planted_ones(strong):
    model, report = training.train(METHODS["ensemble"], strong[1], strong[0], QUICK)
    text = "Today I bought some bread. Later I stayed home alone. I went to a loud party. " * 4
    effects = model.word_effects(Documents([text]))[0]
    assert effects["alone"] < 0 < effects["party"]
    assert abs(effects.get("bread", 0)) < effects["party"]
    assert report["parts"] == ["words", "word pairs", "word categories and style"]
    assert "persense fetch_models" in report["note"]


@pytest.mark.parametrize("key", ["ensemble", "densities", "adjectives_mlp", "groups_arow"])
def test_a_corpus_with_no_english_trains_and_explains(key):
    moods = ["今日は友達と会って楽しかった。", "今日は一人で静かに本を読んだ。"]
    texts = [f"{moods[row % 2]}{'そうですね。' * (row // 2)}" for row in range(30)]
    corpus = planted.corpus(pd.DataFrame({"text": texts, "E": ["y", "n"] * 15}), labels="E")
    model, _ = training.train(METHODS[key], Documents(texts), corpus, QUICK)
    estimates, reasons = model.assess([texts[10], texts[11], planted.OUTGOING])
    assert (estimates[0, 0, 0] > 0.7) == (key in ("ensemble", "groups_arow"))
    assert reasons[2].startswith("Not in the corpus's language (ja)")
    assert ("友" in model.word_effects(Documents(texts[:1]))[0]) == (estimates[0, 0, 0] > 0.7)
