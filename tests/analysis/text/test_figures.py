import numpy as np
import pandas as pd
import pytest

from analysis.core.text.labels import GroundTruth, Label, RawPrediction
from analysis.core.text.reading import read_label
from analysis.core.text.scoring import score_method
from analysis.models.text import TextModel
from analysis.text.queries import FIGURE_COLUMNS, figure_rows


def test_always_guessing_the_commonest_of_skewed_scores_gains_nothing():
    scores = np.repeat([1.0, 5.0], [70, 30])
    truth = GroundTruth([Label("x", 1, 5)], scores[:, None], np.arange(100))
    figures = score_method(truth, [RawPrediction(np.ones(100))], None, np.arange(100) % 10)["mean"]
    assert figures["accuracy"] == figures["baseline_accuracy"] == 0.7
    assert figures["gain_low"] == figures["gain_high"] == 0


def test_the_baseline_does_not_claim_two_whole_scores_with_one_guess():
    scores = np.repeat([0.0, 2.0, 3.0, 5.0], [20, 40, 30, 10])
    truth = GroundTruth([Label("x", 0, 5)], scores[:, None], np.arange(100))
    figures = score_method(truth, [RawPrediction(np.full(100, 2.1))], None, np.arange(100) % 10)[
        "mean"
    ]
    assert figures["accuracy"] == figures["baseline_accuracy"] == 0.4


@pytest.mark.parametrize("classes", [("low", "average"), ("medium", "high"), ("no", "maybe")])
def test_a_class_that_names_its_side_keeps_it(classes):
    assert read_label(pd.Series(classes[::-1], name="x"))[0].classes == classes


@pytest.mark.parametrize(("compared_on", "texts"), [("now", [40, 40]), ("before", [40])])
def test_figures_are_never_those_of_an_earlier_corpus(compared_on, texts):
    def result(method, n):
        return {"method": method, "labels": [{"n": n}], "mean": {}}

    n = 40 if compared_on == "now" else 25
    methods = {key: result(key, n) for key in ("ensemble", "tfidf")}
    model = TextModel(
        method="ensemble",
        fingerprint="now",
        report=result("ensemble", 40),
        comparison={"fingerprint": compared_on, "methods": methods},
    )
    assert [row[FIGURE_COLUMNS.index("n")] for row in figure_rows(model)] == texts
