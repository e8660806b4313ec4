"""Hierarchical regression: each step's fit, its gain on the step before, and its held-out R²."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from analysis.core.evaluation import assign_folds
from analysis.core.inference import fitting
from analysis.core.inference.design import Design, Term
from analysis.core.inference.fitting import Estimate, Fit, Significance
from analysis.core.inference.results import figure, listed, title_of
from surveys.core.errors import InputError
from surveys.core.question import Question
from surveys.core.scoring import Scale
from surveys.core.small_groups import SMALLEST_GROUP

HIGH_INFLATION = 10
PEOPLE_PER_TERM = 10
MOST_NAMED = 6


@dataclass(frozen=True)
class Coefficient:
    term: Term
    b: Estimate
    beta: float


@dataclass(frozen=True)
class FittedStep:
    fit: Fit
    coefficients: list[Coefficient]
    # 1 - loss / the loss of the intercept alone. For a logistic model, that is McFadden's.
    r2: float
    held_out_r2: float
    delta_r2: float
    change: Significance


def fit_steps(design: Design, *, seed: int) -> list[FittedStep]:
    _refuse_redundant_terms(design)
    matrix, y, is_logistic = design.matrix, design.y, design.is_logistic
    folds = assign_folds(y, seed=seed)
    null = before = _fit(design, 1)
    held_out_null = fitting.held_out_loss(matrix[:, :1], y, folds, is_logistic)
    steps = []
    for end in design.ends:
        fit, added = _fit(design, end), range(len(before.coefficients), end)
        if fit.loss < fitting.ROUNDING * null.loss:
            raise InputError(
                f"The predictors add up to {title_of(design.outcome)} exactly, as a scale's own "
                "items do. Leave out those that are part of it."
            )
        drop = before.loss - fit.loss
        held_out = fitting.held_out_loss(matrix[:, :end], y, folds, is_logistic)
        steps.append(
            FittedStep(
                fit,
                _coefficients(design, fit),
                r2=1 - fit.loss / null.loss,
                held_out_r2=1 - held_out / held_out_null,
                delta_r2=drop / null.loss,
                change=fitting.likelihood_ratio_test(drop, len(added))
                if is_logistic
                else fitting.wald_test(fit, added),
            )
        )
        before = fit
    return steps


def cautions(design: Design) -> list[str]:
    """What makes a model that can be fitted hard to trust."""
    found, predictors = [], len(design.terms) - 1
    # Products always overlap with their parts, and categories with each other, which is harmless.
    single = [term for term in design.terms if len(term.parts) < 2]
    inflation = fitting.variance_inflation(design.matrix[:, : len(single)])
    if overlapping := [
        f"{term.title} ({figure(factor, 0)})"
        for term, factor in zip(single, inflation, strict=True)
        if factor > HIGH_INFLATION and term.parts[0].level is None
    ]:
        found.append(
            "Some predictors overlap so much that their separate coefficients are unstable. Their "
            f"variance inflation factors are above {HIGH_INFLATION}: {_some(overlapping)}."
        )
    people = int(min(design.y.sum(), (1 - design.y).sum())) if design.is_logistic else len(design.y)
    if people < PEOPLE_PER_TERM * predictors:
        who = "people gave the rarer answer" if design.is_logistic else "people are used"
        found.append(
            f"Fewer than {PEOPLE_PER_TERM} {who} for each term, so the fitted R² flatters the "
            "model. Go by the held-out R²."
        )
    if rare := [t.title for t in design.terms if design.fewest_behind(t) < SMALLEST_GROUP]:
        found.append(
            f"Fewer than {SMALLEST_GROUP} people stand behind {_some(rare)}. Such a term’s error, "
            "and the test of its step, are rough. One person alone gives no error at all."
        )
    own = _items_of(design.outcome.source)
    parts = (term.parts[0].variable for term in single[1:])
    if shared := {title_of(one): None for one in parts if own & _items_of(one.source)}:
        found.append(
            f"{title_of(design.outcome)} shares items with {_some(list(shared))}, "
            "so part of the fit is built in."
        )
    return found


def predicted(design: Design, estimate: Estimate) -> tuple[float, float, float]:
    """A fitted value and its interval, as a probability if the model is logistic."""
    values = np.array([estimate.value, estimate.low, estimate.high])
    value, low, high = (special.expit(values) if design.is_logistic else values).tolist()
    return value, low, high


def _items_of(source: Scale | Question) -> set[str]:
    return set(source.items) if isinstance(source, Scale) else {source.key}


def _some(names: list[str]) -> str:
    return listed([*names[:MOST_NAMED], *["others"] * (len(names) > MOST_NAMED)])


def _fit(design: Design, terms: int) -> Fit:
    matrix = design.matrix[:, :terms]
    if not design.is_logistic:
        return fitting.least_squares(matrix, design.y)
    if fit := fitting.logistic(matrix, design.y):
        return fit
    alone = (
        term.title
        for at, term in enumerate(design.terms[1:terms], start=1)
        if fitting.is_separated(fitting.standardised(matrix[:, [0, at]])[0], design.y)
    )
    raise InputError(
        f"{next(alone, 'A combination of the predictors')} tells some people’s answer to "
        f"{title_of(design.outcome)} without fail, so the odds ratio would be infinite. This is "
        "called separation. Leave the predictor out, or choose a subgroup without a rare category."
    )


def _coefficients(design: Design, fit: Fit) -> list[Coefficient]:
    """β = b SD(x) / SD(y). A product takes the SDs of its parts (Friedrich, 1982).

    A logit has no SD, so a logistic β is the change in log odds for one SD of x.
    """
    outcome_sd = 1 if design.is_logistic else design.y.std(ddof=1)
    found = []
    for term, weights in zip(design.terms, np.eye(len(fit.coefficients)), strict=False):
        b = fit.estimate(weights)
        spread = math.prod(design.column_of(part).std(ddof=1) for part in term.parts)
        found.append(
            Coefficient(term, b, b.value * spread / outcome_sd if term.parts else math.nan)
        )
    return found


def _refuse_redundant_terms(design: Design) -> None:
    if not (found := fitting.first_redundant(design.matrix)):
        return
    term, earlier = design.terms[found[0]], [design.terms[at].title for at in found[1]]
    if len(term.parts) > 1 and design.fewest_behind(term) < 2:
        raise InputError(
            f"Too few people stand behind {term.title} to estimate it. "
            "Choose a subgroup without the rare categories."
        )
    raise InputError(
        f"{term.title} follows exactly from {_some(earlier) or 'the intercept'}, so their effects "
        "cannot be told apart. This is called collinearity. Leave one of them out."
    )
