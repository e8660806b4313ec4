"""Prediction problems from the public data, and the peers that the live model is held against."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from scipy.linalg import block_diag
from sklearn.base import BaseEstimator
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegressionCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from analysis.core.evaluation import answer_shares
from analysis.core.prediction.background import Covariate
from analysis.core.prediction.frames import covariates_from, targets_from
from analysis.core.prediction.habits import correlations
from analysis.core.prediction.targets import Target
from benchmarks.harness import SHARED_DATA

FOREST_TREES = 300
# The peers' probabilities are mixed with the answer shares, or one 0 would decide their score.
PEER_HEDGE = 0.03


@dataclass(frozen=True)
class Problem:
    items: np.ndarray
    targets: list[Target]
    # "age" and "gender", where the data has them.
    background: dict[str, Covariate] = field(default_factory=dict)
    keys: np.ndarray | None = None


def problem(table: pd.DataFrame, items: list[str], questions: list[str]) -> Problem:
    """As after an import, every numeric question counts as ordered, race and marriage too."""
    points = table[items].apply(
        lambda column: column if column.dtype.kind in "if" else column.rank(method="dense")
    )
    known = table.rename(columns=str.lower).filter(["age", "gender"])
    background = {each.name: each for each in covariates_from(known)}
    return Problem(points.to_numpy(np.float32), targets_from(table[questions]), background)


def span(table: pd.DataFrame, first: str, last: str) -> list[str]:
    return list(table.loc[:, first:last].columns)


def grit() -> Problem:
    table = _open_psychometrics("grit")
    people = "education urban gender engnat hand orientation race voted married"
    return problem(table, span(table, "E1", "O10"), span(table, "GS1", "GS12") + people.split())


def young_people() -> Problem:
    table = _young_people()
    items = span(table, "Daily events", "Internet usage")
    return problem(table, items, span(table, "Music", "Heights"))


def big5(is_item: Callable[[str], bool], is_question: Callable[[str], bool]) -> Problem:
    table = _open_psychometrics("big5")
    markers = span(table, "E1", "O10")
    questions = [*filter(is_question, markers), "race", "engnat", "gender", "hand", "source"]
    return problem(table, list(filter(is_item, markers)), questions)


def bfi() -> Problem:
    table = pd.read_csv(SHARED_DATA / "bfi" / "bfi.csv")
    questions = ["A3", "C3", "E3", "N3", *span(table, "O1", "O5"), "gender", "education"]
    return problem(table, [c for c in span(table, "A1", "N5") if c not in questions], questions)


def hexaco() -> Problem:
    table = pd.read_csv(SHARED_DATA / "careless" / "responses.csv")
    columns = span(table, "HE01_01", "HE01_60")
    questions = columns[::6] + columns[1:12:2]
    return problem(table, [column for column in columns if column not in questions], questions)


DEVELOPMENT: dict[str, Callable[[], Problem]] = {
    "big5, 40 items": lambda: big5(lambda c: c[1] not in "37", lambda c: c[1] in "37"),
    "big5, 10 items": lambda: big5(lambda c: c[1:] in ("1", "2"), lambda c: c[1] in "48"),
    "big5, other traits": lambda: big5(lambda c: c[0] in "ENA", lambda c: c[0] in "CO"),
    "bfi": bfi,
    "careless": hexaco,
}
HELD_BACK: dict[str, Callable[[], Problem]] = {"grit": grit, "young-people": young_people}


def short_scales(*scales: str) -> Problem:
    """These items of `grit`, keyed as they correlate, with its questions."""
    table, names = _open_psychometrics("grit"), [scale.split() for scale in scales]
    items = [table[each].to_numpy(np.float32) for each in names]
    keys = block_diag(*(np.sign(correlations(each)[:, :1]) for each in items))
    return replace(grit(), items=np.hstack(items), keys=keys.astype(np.float32))


SHORT: dict[str, Callable[[], Problem]] = {
    "Two for each trait": lambda: short_scales("E1 E2", "N1 N2", "A4 A5", "C1 C4", "O1 O2"),
    "Grit-S": lambda: short_scales("GS2 GS3 GS5 GS6 GS7 GS8 GS9 GS12"),
    "Five on extraversion": lambda: short_scales("E1 E2 E3 E4 E5"),
    "Ten on agreeableness": lambda: short_scales("A1 A2 A3 A4 A5 A6 A7 A8 A9 A10"),
}


def yes_or_no(rated: Problem) -> Problem:
    return replace(rated, items=rated.items.clip(3, 4) - 2)


YES_OR_NO: dict[str, Callable[[], Problem]] = {
    "Grit-S as yes or no": lambda: yes_or_no(SHORT["Grit-S"]()),
    "grit as yes or no": lambda: yes_or_no(grit()),
}


def other_columns(table: pd.DataFrame, items: str, questions: str) -> Problem:
    """Each is ranges such as "A:C;X:Z"."""
    ranges = ([one.split(":") for one in chosen.split(";")] for chosen in (items, questions))
    return problem(table, *([c for ends in some for c in span(table, *ends)] for some in ranges))


# Written down after the model was frozen, and scored once.
FRESH: dict[str, Callable[[], Problem]] = {
    "grit scale to conscientiousness": lambda: other_columns(
        _open_psychometrics("grit"), "GS1:GS12", "C1:C10;education:engnat"
    ),
    "markers to words known": lambda: other_columns(
        _open_psychometrics("grit").fillna({f"VCL{n}": 0 for n in range(1, 17)}),
        "E1:O10",
        "VCL1:VCL16",
    ),
    "fears to spending": lambda: other_columns(
        _young_people(), "Flying:Fear of public speaking", "Finances:Spending on healthy eating"
    ),
    "everything to spending and background": lambda: other_columns(
        _young_people(),
        "Music:Internet usage",
        "Finances:Spending on healthy eating;Gender:House - block of flats",
    ),
}


def planted(
    causes: list[np.ndarray], correlation: float, *, questions: int, rng: np.random.Generator
) -> list[Target]:
    """Five-point questions. The first few cut up a leaning that correlates with their cause."""
    leanings = rng.standard_normal((questions, len(causes[0])))
    for leaning, cause in zip(leanings, causes, strict=False):
        leaning *= np.sqrt(1 - correlation**2)
        leaning += correlation * (cause - cause.mean()) / cause.std()
    return targets_from(pd.DataFrame(np.digitize(leanings, [-1.2, -0.4, 0.4, 1.2]).T))


def forest() -> BaseEstimator:
    return RandomForestClassifier(FOREST_TREES, random_state=0)


def tuned_logistic() -> BaseEstimator:
    return LogisticRegressionCV(scoring="neg_log_loss", l1_ratios=(0,), use_legacy_attributes=False)


def fit_peer(
    learner: BaseEstimator, items: np.ndarray, target: Target, train: np.ndarray
) -> BaseEstimator:
    """Options that fewer than three people chose are left out: some folds would lack them."""
    train = train[target.answered[train]]
    labels = target.labels[train]
    if isinstance(learner, LogisticRegressionCV):
        train = train[np.bincount(labels)[labels] >= 3]
    with warnings.catch_warnings(action="ignore"):
        pipeline = make_pipeline(SimpleImputer(), StandardScaler(), learner)
        return pipeline.fit(items[train], target.labels[train])


def peer_probabilities(
    learner: BaseEstimator, items: np.ndarray, target: Target, train: np.ndarray, test: np.ndarray
) -> np.ndarray:
    fitted = fit_peer(learner, items, target, train)
    probabilities = np.zeros((len(test), len(target.groups)))
    probabilities[:, fitted.classes_] = fitted.predict_proba(items[test])
    return (1 - PEER_HEDGE) * probabilities + PEER_HEDGE * training_shares(target, train)


def training_shares(target: Target, train: np.ndarray) -> np.ndarray:
    return answer_shares(target.labels[train[target.answered[train]]], len(target.groups))


def _open_psychometrics(name: str) -> pd.DataFrame:
    table = pd.read_csv(SHARED_DATA / name / "data.csv", sep="\t")
    return table.mask(table == 0)


def _young_people() -> pd.DataFrame:
    return pd.read_csv(SHARED_DATA / "young-people" / "responses.csv")
