"""A regression as a paper reports it."""

import math
from dataclasses import replace

import numpy as np

from analysis.core.evaluation import FOLDS
from analysis.core.inference.design import Design, Part, build_design
from analysis.core.inference.fitting import Estimate
from analysis.core.inference.regression import Coefficient, FittedStep, cautions, fit_steps
from analysis.core.inference.results import (
    Record,
    Result,
    Table,
    bounded,
    figure,
    interval,
    listed,
    p_clause,
    p_value,
    places_for,
    record,
    title_of,
)
from analysis.core.inference.screening import odd_value_warnings
from analysis.core.inference.slopes import Interaction
from analysis.core.inference.specification import Regression
from analysis.core.inference.variables import Measure, Variables
from surveys.core import charts
from surveys.core.errors import InputError

HIDDEN = Estimate(*[math.nan] * 5)
MOST_IN_THE_SENTENCE = 8


def regress(asked: Regression, variables: Variables, *, seed: int, floor: int) -> Result:
    design = build_design(asked, variables)
    if design.is_logistic and min(design.y.sum(), (1 - design.y).sum()) < floor:
        raise InputError(f"Fewer than {floor} people gave one of the two answers.")
    steps = [_above_floor(design, step, floor) for step in fit_steps(design, seed=seed)]
    interactions = [
        Interaction.of(design, steps[-1].fit, variables[one], variables[other], floor)
        for one, other in asked.interactions
    ]
    entered = [listed(title_of(variables[key]) for key in step) for step in asked.all_steps]
    if pairs := [
        " × ".join(title_of(variables[key]) for key in pair) for pair in asked.interactions
    ]:
        entered.append(listed(pairs))
    odd = [
        warning
        for key, values in design.values.items()
        for warning in odd_value_warnings(variables[key], values, floor)
    ]
    everyone = len(design.outcome.values)
    return Result(
        n=len(design.y),
        tables=[
            _steps_table(design, steps, entered, everyone),
            _coefficients_table(asked, design, steps, variables),
            *map(_slopes_table, interactions),
        ],
        sentence=_sentence(design, steps, entered, interactions),
        warnings=[*odd, *cautions(design), *_far_origins(asked, design, variables)],
        records=_records(design, steps),
        charts=[*(one.chart() for one in interactions), *_beta_chart(design, steps)],
    )


def _above_floor(design: Design, step: FittedStep, floor: int) -> FittedStep:
    shown = [
        one if design.fewest_behind(one.term) >= floor else Coefficient(one.term, HIDDEN, math.nan)
        for one in step.coefficients
    ]
    return replace(step, coefficients=shown)


def _records(design: Design, steps: list[FittedStep]) -> list[Record]:
    return [
        record(
            step=number,
            term=one.term.key,
            b=one.b.value,
            se=one.b.se,
            beta=one.beta,
            p=one.b.p,
            low=one.b.low,
            high=one.b.high,
            r2=step.r2,
            delta_r2=step.delta_r2,
            n=len(design.y),
            held_out_r2=step.held_out_r2,
            delta_statistic=step.change.statistic,
            delta_df=step.change.df1,
            delta_p=step.change.p,
            model="logistic" if design.is_logistic else "linear",
        )
        for number, step in enumerate(steps, start=1)
        for one in step.coefficients
    ]


def _predicted(design: Design) -> str:
    return Part(design.outcome, design.event).title


def _steps_table(
    design: Design, steps: list[FittedStep], entered: list[str], everyone: int
) -> Table:
    rows = [
        [
            f"{number}. {names}",
            *(bounded(value, 3) for value in (step.r2, step.held_out_r2, step.delta_r2)),
            figure(step.change.statistic),
            step.change.degrees,
            p_value(step.change.p),
        ]
        for number, (step, names) in enumerate(zip(steps, entered, strict=True), start=1)
    ]
    note = f"Every step uses the same {len(design.y):,} people"
    note += (
        f", those of {everyone:,} who have every variable. " if everyone > len(design.y) else ". "
    )
    if design.is_logistic:
        note += "R² is McFadden’s, and χ² is the likelihood-ratio test of each step. "
    else:
        note += "F tests each step’s gain, from robust (HC3) errors. "
    note += (
        f"The held-out R² comes from {FOLDS}-fold cross-validation, and 0 is as good as the mean: "
        "it says how well the model would predict new people."
    )
    columns = ["Step", "R²", "Held-out R²", "ΔR²", "χ²" if design.is_logistic else "F", "df", "p"]
    return Table(f"Steps in predicting {_predicted(design)}", columns, rows, note)


def _estimate_cells(design: Design, b: Estimate) -> list[str]:
    places = places_for(b.se)
    cells = [figure(b.value, places), figure(b.se, places)]
    if not design.is_logistic:
        return [*cells, interval(b.low, b.high, places)]
    ratio, low, high = _odds_ratios(b)
    return [*cells, figure(ratio, places), interval(low, high, places)]


def _estimate_columns(design: Design) -> list[str]:
    return ["b", "SE", *["OR"] * design.is_logistic, "95% CI"]


def _odds_ratios(b: Estimate) -> list[float]:
    with np.errstate(over="ignore"):
        return np.exp([b.value, b.low, b.high]).tolist()


def _estimate_clause(design: Design, b: Estimate, beta: float = math.nan) -> str:
    *_, size, limits = cells = _estimate_cells(design, b)
    estimate = f"OR = {size}" if design.is_logistic else f"b = {cells[0]}"
    standard = "" if design.is_logistic or math.isnan(beta) else f", β = {bounded(beta)}"
    return f"{estimate}, 95% CI {limits}{standard}, {p_clause(b.p)}"


def _coefficients_table(
    asked: Regression, design: Design, steps: list[FittedStep], variables: Variables
) -> Table:
    rows = []
    for number, step in enumerate(steps, start=1):
        rows += [[f"Step {number}"]] * (len(steps) > 1)
        for one in step.coefficients:
            beta = figure(one.beta) if design.is_logistic else bounded(one.beta)
            rows.append([one.term.title, *_estimate_cells(design, one.b), beta, p_value(one.b.p)])
    if design.is_logistic:
        notes = [
            "b is in log odds per raw unit, and β per SD. The interval is the odds ratio’s (OR)."
        ]
    else:
        notes = ["b is per raw unit, and β is standardised. Errors are robust (HC3)."]
    if references := [Part(variables[key], at[0]).title for key, at in design.levels.items()]:
        notes.append(f"Categories are compared with {listed(references)}.")
    numbers = [variables[key] for key in design.values if key not in design.levels]
    ordered = [one for one in numbers if one.measure is Measure.ORDERED and not one.is_categorical]
    if ordered:
        notes.append(f"Ordered answers count as their points: {listed(map(title_of, ordered))}.")
    if centred := [title_of(one) for one in numbers if one.key in asked.centred_keys]:
        notes.append(f"Centred at the mean: {listed(centred)}.")
    if asked.interactions:
        notes.append(_where_main_effects_hold(asked, design))
    columns = ["Predictor", *_estimate_columns(design), "β", "p"]
    return Table(f"Coefficients for {_predicted(design)}", columns, rows, " ".join(notes))


def _where_main_effects_hold(asked: Regression, design: Design) -> str:
    origin = "at its mean" if asked.centred else "at 0"
    places = {
        "in its reference category" if key in design.levels else origin
        for pair in asked.interactions
        for key in pair
    }
    return (
        f"In the last step, a main effect holds with its moderator {' or '.join(sorted(places))}."
    )


def _far_origins(asked: Regression, design: Design, variables: Variables) -> list[str]:
    """A main effect at a value that nobody has, such as an age of 0, is easily misread."""
    paired = dict.fromkeys(key for pair in asked.interactions for key in pair)
    far = [
        title_of(variables[key])
        for key in paired
        if key not in (*design.levels, *asked.centred_keys)
        and not design.values[key].min() <= 0 <= design.values[key].max()
    ]
    warning = (
        f"The last step’s main effects hold where {listed(far)} would be 0, which is outside the "
        "data. Read the simple slopes, or centre the numbers."
    )
    return [warning] * bool(far)


def _slopes_table(interaction: Interaction) -> Table:
    design, rows = interaction.design, []
    for slope in interaction.simple_slopes():
        rows += [[slope.effect]] * ([slope.effect] not in rows)
        rows.append([slope.where, *_estimate_cells(design, slope.b), p_value(slope.b.p)])
    predictor, moderator = title_of(interaction.predictor), title_of(interaction.moderator)
    return Table(
        f"Simple slopes of {predictor} by {moderator}",
        ["Effect", *_estimate_columns(design), "p"],
        rows,
        "From the last step, with the other predictors at their means.",
    )


def _sentence(
    design: Design, steps: list[FittedStep], entered: list[str], interactions: list[Interaction]
) -> str:
    model = "logistic regression" if design.is_logistic else "linear regression with HC3 errors"
    r2 = "McFadden’s R²" if design.is_logistic else "R²"
    parts = [f"A {model} was fitted to {_predicted(design)} (N = {len(design.y):,})."]
    for number, (step, names) in enumerate(zip(steps, entered, strict=True)):
        fit = f"{r2} = {bounded(step.r2)} (held-out R² = {bounded(step.held_out_r2)})"
        gain = bounded(step.delta_r2, 2 if step.delta_r2 >= 0.01 else 3)
        if number:
            parts.append(f"Adding {names} gave {fit}, ΔR² = {gain}, {step.change.clause}.")
        else:
            parts.append(f"Entering {names} gave {fit}, {step.change.clause}.")
    # All of the last step's terms, so that the sentence does not pick the significant ones.
    newest = steps[-1].coefficients[len(steps[-2].coefficients) if len(steps) > 1 else 1 :]
    clauses = [
        f"{one.term.title}, {_estimate_clause(design, one.b, one.beta)}"
        for one in newest
        if not math.isnan(one.b.se)
    ]
    if 0 < len(clauses) <= MOST_IN_THE_SENTENCE:
        opening = "estimates were" if len(clauses) > 1 else "estimate was"
        parts.append(f"In the final model, the {opening}: {'; '.join(clauses)}.")
    for interaction in interactions:
        slopes = [one for one in interaction.simple_slopes() if not math.isnan(one.b.se)]
        if len({one.effect for one in slopes}) == 1:
            places = (f"{_estimate_clause(design, one.b)} for {one.where}" for one in slopes)
            parts.append(f"The simple slope of {slopes[0].effect} was {listed(places, '; ')}.")
    return " ".join(parts)


def _beta_chart(design: Design, steps: list[FittedStep]) -> list[charts.Chart]:
    rows = [
        charts.IntervalRow(one.term.title, one.beta, one.b.low * factor, one.b.high * factor)
        for one in steps[-1].coefficients[1:]
        if one.b.value and not math.isnan(one.b.se) and (factor := one.beta / one.b.value)
    ]
    summary = "Each β of the last step, with its 95% interval. The mark is no effect."
    title = f"What predicts {_predicted(design)}"
    return (
        [charts.intervals(title, summary, rows, reference=0, label_header="Term")] if rows else []
    )
