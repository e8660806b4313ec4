"""R runs the bundle's own scripts, and gets what PerSense reports."""

import io
import shutil
import subprocess
import zipfile

import numpy as np
import pandas as pd
import pytest

from analysis.core.inference.results import figure, places_for
from analysis.core.inference.specification import Specification
from analysis.exports.bundle_writing import export_bundle
from analysis.exports.replication_scripts import Scripts
from analysis.scales.queries import summarise_scales
from analysis.statistics.queries import result_of, without_people
from analysis.statistics.services import save_analysis, specify
from analysis.training.services import train_now
from surveys.core.question import Question
from surveys.studies.services import create_study
from tests.analysis.statistics.trial import RATING, YES_FIRST, add_people, trial_columns
from tests.experiment import options
from tests.keying import keyed
from tests.support import require

# Names that R could not take as they are.
CALM, CALM_ITEMS = 'calm"); q("', ["c 1", "c\\2", "c3", "if"]
MORE = [Question(key=key, text=key, role="item", **RATING) for key in CALM_ITEMS]
# An item has points even without an order, so its "Yes" is the lower.
MORE.append(Question(key="pets", text="Pets?", role="item", options=options("Yes", "No")))
TWO_SCALES = keyed(
    YES_FIRST.replace(questions=[*YES_FIRST.questions, *MORE]), CALM, CALM_ITEMS, ["c 1"]
)
STEPS = {"kind": "regression", "steps": [["age", "gender"], ["E", CALM, "frame"]]}
SAVED = [
    (STEPS | {"outcome": "risk", "interactions": [["frame", "E"]]}, "age >= 25 and E > 1.5"),
    (
        STEPS
        | {"outcome": "risk", "interactions": [["E", "age"], ["gender", "frame"]], "centred": True},
        "",
    ),
    (
        {
            "kind": "regression",
            "outcome": "again",
            "steps": [["school"], ["E"]],
            "categorical": ["school"],
        },
        "",
    ),
    ({"kind": "comparison", "outcome": "risk", "groups": "gender"}, ""),
    ({"kind": "comparison", "outcome": "again", "groups": "school"}, "frame == 'Loss'"),
    ({"kind": "correlations", "variables": ["school", "frame", "again", "pets", CALM]}, ""),
]
LAVAAN = """
source("tables.R")
fit <- lavaan::cfa(scales_model(), item_points(), missing = "ml")
keep("lavaan", subset(lavaan::standardizedSolution(fit), op == "=~"))
"""


def columns_with_gaps(people=200):
    random = np.random.default_rng(1)
    columns, calm = trial_columns(people), random.normal(size=people)
    for key, sign in zip(CALM_ITEMS, (-1, 1, 1, 1), strict=True):
        columns[key] = (3 + sign * calm + random.normal(0, 0.8, people)).round().clip(1, 5)
    columns["c3"][:9], columns["risk"][5:12] = 0, np.nan
    return columns | {"pets": random.integers(1, 3, people)}


def same(ours, theirs, rtol=1e-6):
    """In the columns of figures that both have, whatever order R gives the rows."""
    ours = pd.DataFrame(ours).dropna(axis=1, how="all").select_dtypes("number")
    shared = [name for name in ours if name in theirs]
    assert set(ours) - set(shared) <= {"held_out_r2", "items", "scored", "mean", "sd"}
    order = [name for name in ("step", "b", "r", "difference", "alpha", "n") if name in shared]
    left, right = (table.sort_values(order)[shared].astype(float) for table in (ours, theirs))
    np.testing.assert_allclose(left, right, rtol=rtol, atol=1e-12)


@pytest.fixture
def rscript():
    return require(shutil.which("Rscript"), "needs R")


def test_r_reproduces_the_tables_from_the_bundle(rscript, owner, tmp_path):
    study = create_study(slug="trial", questionnaire=TWO_SCALES, owner=owner, state="open")
    add_people(study, columns_with_gaps(), questionnaire=TWO_SCALES)
    study.responses.filter(pk__in=study.responses.values("pk")[:7]).update(included=False)
    asked = [specify(method, subgroup, without_people(study)) for method, subgroup in SAVED]
    for one in asked:
        save_analysis(study=study, name='Café"\nq()', asked=one, user=owner)
    train_now(study=study, models="live")
    zipfile.ZipFile(io.BytesIO(b"".join(export_bundle(study=study).content))).extractall(tmp_path)
    (tmp_path / "run.R").write_text(LAVAAN)
    done = subprocess.run([rscript, "run.R"], cwd=tmp_path, capture_output=True, text=True)
    require("there is no package" not in done.stderr, "needs R's psych, sandwich and lavaan")
    assert done.returncode == 0, done.stderr

    def table(name):
        return pd.read_csv(tmp_path / "tables" / f"{name}.csv")

    for kind in ("sample", "correlations"):
        same(result_of(study, Specification(method={"kind": kind})).records, table(kind))
    suffixes = {"regression": "_coefficients", "comparison": "_pairs", "correlations": ""}
    for number, one in enumerate(asked, start=1):
        same(result_of(study, one).records, table(f"analysis_{number}{suffixes[one.method.kind]}"))
    for number in (1, 2):
        printed = [
            row[1:3] for one in result_of(study, asked[number - 1]).tables[2:] for row in one.rows
        ]
        slopes = table(f"analysis_{number}_slopes")[["b", "se"]].to_numpy()
        in_r = [[figure(value, places_for(se)) for value in (b, se)] for b, se in slopes]
        assert sorted(filter(None, printed)) == sorted(in_r)

    scales = summarise_scales(study)
    same(pd.DataFrame(scales["scales"]).drop(columns="omega"), table("reliability"))
    same(scales["scales"], table("reliability"), rtol=1e-3)
    loadings = np.abs(table("structure_loadings").drop(columns="item"))
    ours = np.abs(scales["structure"]["oblimin"]["loadings"])
    np.testing.assert_allclose(np.sort(loadings), np.sort(ours), atol=1e-3)
    assert (table("lavaan")["est.std"] > 0.5).tolist() == [True] * 6 + [False]


def test_a_total_is_measured_by_its_facets_in_lavaan(owner):
    total = keyed(TWO_SCALES, "all", ["e1", "e2", "e3", *CALM_ITEMS])
    model = Scripts(create_study(slug="total", questionnaire=total, owner=owner)).lavaan_model()
    assert model.splitlines()[-3:] == [
        "E =~ e1 + e2 + e3",
        "calm_q =~ c_2 + c3 + v_if + c_1",
        "v_all =~ E + 1*calm_q",
    ]
