"""R reads and scores the raw files itself, so these also check the variables."""

import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from analysis.core.inference import correlations
from analysis.core.inference.analyses import analyse
from analysis.core.inference.comparisons import welch_anova
from analysis.core.inference.design import build_design
from analysis.core.inference.regression import fit_steps
from analysis.core.inference.slopes import Interaction
from analysis.core.inference.specification import Regression, Specification
from analysis.core.inference.variables import variables_of
from surveys.core.question import Question
from surveys.core.questionnaire import Questionnaire
from tests.analysis.statistics.trial import dataset_of
from tests.experiment import options
from tests.keying import keyed
from tests.support import require, shared

ESTIMATE = ("b", "se", "p", "low", "high")
IN_STEPS = Regression(
    outcome="grit", steps=[["age", "gender"], ["C", "N"]], interactions=[["C", "age"]], centred=True
)


@pytest.fixture(scope="module")
def r():
    rscript = require(shutil.which("Rscript"), "needs R")
    files = [
        Path(__file__).with_name("reference.R"),
        shared("grit/data.csv"),
        shared("bfi/bfi.csv"),
    ]
    done = subprocess.run([rscript, *files], capture_output=True, text=True)
    require("there is no package" not in done.stderr, "needs R's sandwich and psych")
    assert done.returncode == 0, done.stderr
    return {
        name: list(map(float, rest)) for name, *rest in map(str.split, done.stdout.splitlines())
    }


def read(frame, scales, categories):
    """`scales` gives each one's stem of item names, its length and its reversed items."""
    items = {
        key: [f"{stem}{n + 1}" for n in range(size)] for key, (stem, size, _) in scales.items()
    }
    choices = [*(item for keys in items.values() for item in keys), *categories]
    questions = [
        Question(
            key=key,
            text=key,
            options=options(*map(str, range(1, int(frame[key].max()) + 1))),
            ordered=key not in categories,
        )
        for key in choices
    ]
    form = Questionnaire(
        title="Public", questions=[*questions, Question(key="age", text="Age", kind="number")]
    )
    for key, (stem, _, turned) in scales.items():
        form = keyed(form, key, items[key], [f"{stem}{n}" for n in turned])
    columns = {key: frame[key].fillna(0).to_numpy() for key in choices}
    return dataset_of(columns | {"age": frame["age"].replace(0, np.nan).to_numpy()}, form)


@pytest.fixture(scope="module")
def grit():
    scales = {"C": ("C", 10, [2, 4, 6, 8]), "N": ("N", 10, [2, 4])}
    scales["grit"] = ("GS", 12, [1, 4, 6, 9, 10, 12])
    return read(pd.read_csv(shared("grit/data.csv"), sep="\t"), scales, ["gender", "voted"])


@pytest.fixture(scope="module")
def bfi():
    scales = {"A": ("A", 5, [1]), "C": ("C", 5, [4, 5]), "N": ("N", 5, [])}
    return read(pd.read_csv(shared("bfi/bfi.csv")), scales, ["gender", "education"])


def figures(dataset, **method):
    return pd.DataFrame(analyse(Specification(method=method), dataset).records)


def same(ours, theirs):
    np.testing.assert_allclose(np.ravel(ours).astype(float), theirs, rtol=1e-6, atol=1e-12)


def test_a_linear_regression_in_steps(r, grit):
    found = figures(grit, **IN_STEPS.model_dump())
    same(found[list(ESTIMATE)], r["linear"])
    steps = found.groupby("step").first()
    same(steps["r2"], r["r2"])
    same(steps["delta_r2"], np.diff([0, *r["r2"]]))
    same(steps["delta_statistic"], r["wald"])
    same(found[found["step"] == 3].set_index("term")["beta"][["age", "C", "N", "C:age"]], r["beta"])


def test_simple_slopes_and_a_product_as_r_makes_it_by_default(r, grit):
    variables = variables_of(grit)
    design = build_design(IN_STEPS, variables)
    fit = fit_steps(design, seed=0)[-1].fit
    slopes = Interaction.of(design, fit, variables["C"], variables["age"], 0).simple_slopes()
    same([[b.value, b.se, b.p, b.low, b.high] for b in (one.b for one in slopes)], r["slopes"])
    model = {"outcome": "grit", "steps": [["C"]], "interactions": [["C", "gender"]]}
    found = figures(grit, kind="regression", **model)
    same(found[found["step"] == 3][list(ESTIMATE)], r["uncentred"])


def test_a_logistic_regression(r, grit):
    found = figures(grit, kind="regression", outcome="voted", steps=[["age", "gender"], ["C"]])
    same(found[list(ESTIMATE)], r["logistic"])
    same(found.groupby("step")["r2"].first(), r["mcfadden"])
    same(found.groupby("step")["delta_p"].first(), r["likelihood_ratio"])


def test_table_one(r, bfi):
    chosen = correlations.numeric_variables(variables_of(bfi))
    described = pd.DataFrame(correlations.descriptive_records(bfi, chosen))
    same(described[["n", "mean", "sd"]], r["descriptives"])
    same(described["alpha"].dropna(), r["alpha"])
    same(figures(bfi, kind="correlations")[["r", "low", "high", "p"]], r["correlations"])


def test_comparisons_of_means_and_shares(r, bfi):
    found = figures(bfi, kind="comparison", outcome="A", groups="education")
    same(found[["low", "high", "p", "effect", "effect_low", "effect_high", "p_holm"]], r["pairs"])
    scores, level = (variables_of(bfi)[key].values for key in ("A", "education"))
    test = welch_anova([scores[(level == at) & ~np.isnan(scores)] for at in range(5)])
    same([test.statistic, test.df1, test.df2, test.p], r["welch"])

    shares = {"kind": "comparison", "outcome": "gender", "groups": "education"}
    same(figures(bfi, **shares).loc[0, ["effect", "effect_low", "effect_high", "p"]], r["odds"])
    assert (
        f"χ²(4) = {r['chi_square'][0]:.2f}" in analyse(Specification(method=shares), bfi).sentence
    )
