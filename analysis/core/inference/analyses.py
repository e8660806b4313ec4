"""Running any analysis on a dataset, and saying in words what it asks."""

from collections.abc import Iterable
from dataclasses import replace

from analysis.core.inference import correlations
from analysis.core.inference.comparisons import compare
from analysis.core.inference.design import categories_in
from analysis.core.inference.regression_report import regress
from analysis.core.inference.results import Result, listed, title_of
from analysis.core.inference.sample import describe_sample
from analysis.core.inference.specification import (
    Comparison,
    Correlations,
    Method,
    Regression,
    Sample,
    Scatter,
    Specification,
)
from analysis.core.inference.variables import Variables, variables_of
from surveys.core.dataset import Dataset
from surveys.core.describing import describe
from surveys.core.errors import InputError
from surveys.core.subgroups import check_subgroup, who_meets


def analyse(asked: Specification, dataset: Dataset, *, seed: int = 0, floor: int = 0) -> Result:
    """No figure describes fewer than `floor` people. What cannot be computed has an `obstacle`."""
    try:
        check(asked, dataset)
        if not len(dataset):
            raise InputError("Nobody is analysed yet. The results appear as people finish.")
        if not asked.subgroup:
            return _run(asked.method, dataset, seed, floor)
        within = dataset.take(who_meets(dataset, asked.subgroup))
        if len(within) < floor:
            raise InputError(f"This subgroup holds fewer than {floor} people.")
        if not len(within):
            raise InputError("Nobody who is analysed is in this subgroup.")
        result = _run(asked.method, within, seed, floor)
    except InputError as error:
        return Result(obstacle=str(error))
    where = describe(asked.subgroup, dataset.questionnaire)
    note = f"The subgroup is the {len(within):,} of {len(dataset):,} participants for whom {where}."
    tables = [replace(one, note=f"{note} {one.note}".strip()) for one in result.tables]
    return replace(result, tables=tables, sentence=f"{note} {result.sentence}")


def check(asked: Specification, dataset: Dataset) -> None:
    """Refuse what no answers could make possible. The dataset may be empty."""
    variables = variables_of(dataset)
    named = [variables[key] for key in asked.method.named_keys()]
    if asked.subgroup:
        check_subgroup(asked.subgroup, dataset.questionnaire)
    if isinstance(asked.method, Correlations | Scatter):
        correlations.check_ordered(named)
    if isinstance(asked.method, Regression):
        correlations.check_ordered([variables[key] for key in asked.method.numeric])


def describe_method(method: Method, variables: Variables, *, by_key: bool) -> str:
    """A plan names variables by key, which never changes. A page gives their wording."""

    def name(key: str) -> str:
        return key if by_key or key not in variables else title_of(variables[key])

    def names(keys: Iterable[str]) -> str:
        return listed(map(name, keys))

    match method:
        case Sample(variables=keys):
            return f"Description of {names(keys) or 'the background variables and conditions'}."
        case Correlations(variables=keys):
            return f"Pearson correlations among {names(keys) or 'all scales and numbers'}."
        case Scatter(x=x, y=y):
            return f"Pearson correlation between {name(x)} and {name(y)}."
        case Comparison(outcome=outcome, groups=groups):
            return f"Comparison of {name(outcome)} between the groups of {name(groups)}."
    steps = [names(step) for step in method.all_steps]
    if method.interactions:
        products = listed(" × ".join(map(name, pair)) for pair in method.interactions)
        steps.append(products + ", with numbers centred" * method.centred)
    categories = categories_in(method, variables)
    is_logistic = method.outcome in variables and variables[method.outcome].is_categorical
    return " ".join(
        [
            f"{'Logistic' if is_logistic else 'Linear'} regression of {name(method.outcome)}.",
            *(f"Step {number}: {step}." for number, step in enumerate(steps, start=1)),
            *[f"Entered as categories: {names(categories)}."] * bool(categories),
        ]
    )


def _run(method: Method, dataset: Dataset, seed: int, floor: int) -> Result:
    variables = variables_of(dataset)
    match method:
        case Sample():
            return describe_sample(method, variables, len(dataset), floor)
        case Correlations():
            return correlations.correlate(method, dataset, variables, floor)
        case Scatter():
            return correlations.scatter(method, variables, floor)
        case Regression():
            return regress(method, variables, seed=seed, floor=floor)
        case Comparison():
            return compare(method, variables, floor)
