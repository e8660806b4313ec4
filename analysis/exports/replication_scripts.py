"""The bundle's R script and lavaan model, written from the study's scales and saved analyses.

Users' text enters them only through `_text`, or as a name that `variable_names` has made legal.
"""

import re
from collections.abc import Collection, Iterable, Iterator

import pyarrow as pa

from analysis.core.inference.analyses import check
from analysis.core.inference.correlations import numeric_variables
from analysis.core.inference.design import categories_in
from analysis.core.inference.sample import usual_variables
from analysis.core.inference.slopes import in_reading_order
from analysis.core.inference.specification import (
    Comparison,
    Correlations,
    Method,
    Regression,
    Sample,
    Scatter,
)
from analysis.core.inference.variables import Variable, variables_of
from analysis.exports.answers import FIXED_COLUMNS, DeclinesColumn, answer_columns
from analysis.exports.table import Choices, Table, unique_names, variable_names
from analysis.jobs import summaries
from analysis.scales.queries import summarise_scales
from analysis.statistics.queries import result_of, without_people
from surveys.core.errors import InputError
from surveys.core.scores import facets
from surveys.core.scoring import Scale
from surveys.core.subgroups import who_meets
from surveys.models import Study
from surveys.studies import responses
from surveys.studies.datasets import load_dataset

R_HEADER = """\
# Reproduces the study's tables into the folder "tables". Run from this folder: Rscript tables.R
# Held-out figures and verdicts rest on PerSense's own folds. README.txt says how to repeat those.

source("analysis.R")
"""
LAVAAN_HEADER = """\
# The scales as a confirmatory factor model. Reversed items should load negatively. In R:
#   source("analysis.R")
#   fit <- lavaan::cfa(scales_model(), item_points(), missing = "ml")
"""


class Scripts:
    def __init__(self, study: Study) -> None:
        self.study, dataset = study, without_people(study)
        self.variables, self.scales = variables_of(dataset), dataset.questionnaire.scales
        columns, keys = answer_columns(study, Choices()), [scale.key for scale in self.scales]
        # Questions come first, so that they have the names that the codebook gives them.
        legal = variable_names([*FIXED_COLUMNS, *(one.name for one in columns), *keys])
        names = iter(legal[len(FIXED_COLUMNS) :])
        # By key, the column of the bundle's table and the name in R.
        self.questions = {
            column.question.key: (column.name, name)
            for column, name in zip(columns, names, strict=False)
            if not isinstance(column, DeclinesColumn)
        }
        self.scores = dict(
            zip(keys, zip(unique_names(keys, FIXED_COLUMNS), names, strict=True), strict=True)
        )

    def r_script(self) -> str:
        blocks = [R_HEADER, *self._usual_tables()]
        for number, saved in enumerate(self.study.analyses.all(), start=1):
            name, standing = f"analysis_{number}", "Planned" if saved.planned else "Exploratory"
            comment = f"# {standing}: {_text(saved.name)}\n"
            if obstacle := result_of(self.study, saved.asked, planned=saved.planned).obstacle:
                blocks.append(f"{comment}# It has no results: {_text(obstacle)}\n")
            else:
                block = self._block(name, saved.asked.method, bool(saved.asked.subgroup))
                blocks.append(comment + block)
        return "\n".join(blocks)

    def lavaan_model(self) -> str:
        """A scale that holds smaller ones is measured by them, and by its other items."""
        distinct = {frozenset(scale.items): scale for scale in reversed(self.scales)}
        lines = []
        for items, scale in reversed(distinct.items()):
            within = [other for other in reversed(distinct) if other < items]
            parts = [one for one in within if not any(one < other for other in within)]
            # The first sets the factor's direction, so it should not be reversed.
            own = sorted(
                self._as_asked(items.difference(*parts)),
                key=scale.reversed.__contains__,
            )
            measures = [self.scores[distinct[part].key][1] for part in parts]
            measures += [self.questions[item][1] for item in own]
            if len(measures) == 2:  # Two loadings are identified only if both are fixed.
                is_opposed = len(own) == 2 and len(set(own) & set(scale.reversed)) == 1
                measures[1] = f"{'-1' if is_opposed else '1'}*{measures[1]}"
            lines.append(f"{self.scores[scale.key][1]} =~ {' + '.join(measures)}\n")
        return LAVAAN_HEADER + "\n" + "".join(lines)

    def _usual_tables(self) -> Iterator[str]:
        if usual_variables(self.variables):
            yield self._block("sample", Sample())
        if len(numeric_variables(self.variables)) > 1:
            yield self._block("correlations", Correlations())
        if self.scales:
            scales = (f"{self.scores[one.key][1]} = {self._keyed(one)}" for one in self.scales)
            yield f'keep("reliability", reliabilities({_call("list", scales)}))\n'
        structure = summaries.current(self.study, summarise_scales)["structure"]
        if "obstacle" not in structure:
            used = structure["oblimin"]["item_keys"]
            parts = [scale.restricted(set(used)) for scale in facets(self.scales)]
            frames = [self._keyed(one) for one in parts if one.items]
            items = _call("cbind", frames or [f"keyed({self._columns(used)}, c(), 0)"])
            yield f'keep("structure", factors({items}, count = {len(structure["factors"])}))\n'

    def _block(self, name: str, method: Method, has_subgroup: bool = False) -> str:
        chosen = [self.variables[key] for key in dict.fromkeys(method.named_keys())]
        categories: list[str] = []
        match method:
            case Sample():
                chosen, call = chosen or usual_variables(self.variables), "describe(data)"
                categories = [one.key for one in chosen if not one.is_numeric]
            case Correlations() | Scatter():
                chosen, call = chosen or numeric_variables(self.variables), "correlate(data)"
            case Comparison():
                categories = [method.groups, *[method.outcome] * chosen[0].is_categorical]
                call = "compare(data)"
            case Regression():
                categories = categories_in(method, self.variables)
                call = self._regression(method, categories)
                categories += [method.outcome] * chosen[0].is_categorical
        columns = (f"{self._name(one)} = {self._read(one, categories)}" for one in chosen)
        rows = f"[subgroups${name} == 1, , drop = FALSE]" * has_subgroup
        return f'data <- {_call("data.frame", columns)}{rows}\nkeep("{name}", {call})\n'

    def _regression(self, asked: Regression, categories: list[str]) -> str:
        name = {key: self._name(self.variables[key]) for key in asked.named_keys()}
        steps = [[name[key] for key in step] for step in asked.all_steps]
        products = [f"{name[one]}:{name[other]}" for one, other in asked.interactions]
        formulas, terms = [], []
        for step in filter(None, (*steps, products)):
            terms += step
            formulas.append(f"{name[asked.outcome]} ~ {' + '.join(terms)}")
        arguments = ["data", _call("list", formulas)]
        if centred := [name[key] for key in asked.centred_keys if key not in categories]:
            arguments.append(f"centre = {_vector(centred)}")
        if pairs := [in_reading_order(*pair, categories) for pair in asked.interactions]:
            slopes = (_vector(name[key] for key in pair) for pair in pairs)
            arguments.append(f"slopes = list({', '.join(slopes)})")
        return f"regression({', '.join(arguments)})"

    def _place(self, variable: Variable) -> tuple[str, str]:
        places = self.scores if isinstance(variable.source, Scale) else self.questions
        return places[variable.source.key]

    def _name(self, variable: Variable) -> str:
        return self._place(variable)[1]

    def _read(self, variable: Variable, categories: list[str]) -> str:
        column = _text(self._place(variable)[0])
        number = f"{'score' if isinstance(variable.source, Scale) else 'number'}({column})"
        if variable.key not in categories:
            return number
        return f"factor({number})" if variable.is_numeric else f"category({column})"

    def _as_asked(self, keys: Collection[str]) -> list[str]:
        return [key for key in self.questions if key in keys]

    def _columns(self, keys: Collection[str]) -> str:
        return _vector(self.questions[key][0] for key in self._as_asked(keys))

    def _keyed(self, scale: Scale) -> str:
        low, high = scale.ends
        items, turned = self._columns(scale.items), self._columns(scale.reversed)
        return f"keyed({items}, reversed = {turned}, ends = c({low!r}, {high!r}))"


def subgroups_table(study: Study) -> Table:
    """For each saved analysis with a subgroup, a 1 for the analysed people who are in it."""
    dataset = load_dataset(study, responses.included(study))
    columns = {"response_id": dataset.response_ids}
    for number, saved in enumerate(study.analyses.all(), start=1):
        try:
            check(saved.asked, dataset)
        except InputError:
            continue  # It names a variable that has gone, and the script says so.
        if subgroup := saved.asked.subgroup:
            columns[f"analysis_{number}"] = who_meets(dataset, subgroup).astype(int)
    return Table("subgroups", iter([pa.table(columns)]))


def _call(function: str, arguments: Iterable[str]) -> str:
    return function + "(\n  " + ",\n  ".join(arguments) + "\n)"


def _vector(texts: Iterable[str]) -> str:
    return f"c({', '.join(map(_text, texts))})"


def _text(text: str) -> str:
    r"""A string in R, of printable ASCII on one line.

    >>> print(_text('Zoë"); q()'))
    "Zo\U{eb}\U{22}); q()"
    """
    return '"' + re.sub(r'[^ -~]|["\\]', lambda found: rf"\U{{{ord(found[0]):x}}}", text) + '"'
