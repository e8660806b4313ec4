"""Results of analyses. Pages, commands, the API and the report all get them from here."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from django.core.exceptions import PermissionDenied
from django.utils.translation import gettext as _
from pydantic import TypeAdapter

from analysis.core.inference import correlations
from analysis.core.inference.analyses import analyse, describe_method
from analysis.core.inference.groups import keys_in
from analysis.core.inference.results import Result
from analysis.core.inference.specification import Comparison, Regression, Specification
from analysis.core.inference.variables import Variable, variables_of
from analysis.jobs import summaries
from analysis.models.statistics import SavedAnalysis
from analysis.prediction.plans import decided_against_rules, real_finishers, rules_were_changed
from analysis.statistics import shown_groups
from surveys.core.dataset import Dataset
from surveys.core.describing import describe
from surveys.core.errors import InputError
from surveys.core.scoring import Scale
from surveys.models import MemberRole, Study
from surveys.studies import responses
from surveys.studies.datasets import load_dataset, pool_answers
from surveys.studies.queries import current_scoring, published_versions
from surveys.studies.scoring import rescoring_since_answers

if TYPE_CHECKING:
    import pandas as pd

RESULT = TypeAdapter(Result)
WITHHELD = (
    "This analysis is on hold, because subtraction would give away the answers of fewer than ten "
    "people. Either only a few people are outside its groups, or a group is nearly the same as one "
    "that viewers have seen. It returns after a larger change. An owner can also release a saved "
    "analysis, under Settings → Team → What viewers see."
)


def without_people(study: Study) -> Dataset:
    """For the study's variables, at no cost."""
    versions = published_versions(study) or list(study.versions.all())
    return pool_answers(versions, current_scoring(study), (), (), (), ())


def require_role_for(asked: Specification, role: MemberRole) -> None:
    """Whoever may choose subgroups or models can tell one person's answers by subtraction."""
    is_free = asked.subgroup or isinstance(asked.method, Regression | Comparison)
    if is_free and role < MemberRole.ANALYST:
        raise PermissionDenied(_("Subgroups and new models need the role “Analyst” in the study."))


def summary_of(asked: Specification, floor: int, planned: bool = False) -> summaries.WithArguments:
    arguments = {"specification": asked.as_stored(), "floor": floor, "planned": planned}
    return summaries.WithArguments(summarise_analysis, arguments)


def summarise_analysis(
    study: Study, *, specification: dict[str, Any], floor: int, planned: bool
) -> dict[str, Any]:
    asked = Specification.model_validate(specification)
    dataset = load_dataset(study, responses.included(study))
    result = analyse(asked, dataset, seed=study.seed, floor=floor)
    if planned and responses.real(study).exists():
        departures = [
            f"This departs from the plan: {one}" for one in _departures(study, asked, dataset)
        ]
        result = replace(result, warnings=[*departures, *result.warnings])
    groups = []
    if floor and not result.obstacle and real_finishers(study).exists():
        try:
            groups = shown_groups.digests_of(asked, dataset)
        except InputError as error:
            result = Result(obstacle=str(error))
    # As text, since PostgreSQL would sort each record's columns.
    return {"result": RESULT.dump_json(result).decode(), "groups": groups}


def result_in(summary: dict[str, Any], study: Study, asked: Specification, floor: int) -> Result:
    if floor and not shown_groups.admit(study=study, asked=asked, digests=summary["groups"]):
        return Result(obstacle=WITHHELD)
    return RESULT.validate_json(summary["result"])


def result_of(study: Study, asked: Specification, floor: int = 0, planned: bool = False) -> Result:
    """On everyone who is analysed now."""
    summary = summaries.current(study, summary_of(asked, floor, planned))
    return result_in(summary, study, asked, floor)


def saved_results(study: Study, floor: int = 0) -> list[tuple[SavedAnalysis, Result]]:
    """The planned ones first."""
    saved = study.analyses.order_by("-planned", "id")
    return [(one, result_of(study, one.asked, floor, one.planned)) for one in saved]


def in_words(asked: Specification, dataset: Dataset, *, by_key: bool = True) -> str:
    words = describe_method(asked.method, variables_of(dataset), by_key=by_key)
    if asked.subgroup:
        words += f" Only people for whom {describe(asked.subgroup, dataset.questionnaire)}."
    return words


def described_analyses(study: Study, *, by_key: bool = True) -> list[tuple[SavedAnalysis, str]]:
    dataset = without_people(study)
    return [(one, in_words(one.asked, dataset, by_key=by_key)) for one in study.analyses.all()]


def variables_in(asked: Specification, dataset: Dataset) -> list[Variable]:
    """Those that it names and the study still has. Naming none stands for all the usual ones."""
    variables = variables_of(dataset)
    keys = keys_in(asked.method, variables)
    keys += sorted(asked.subgroup.question_keys()) if asked.subgroup else []
    return [variables[key] for key in dict.fromkeys(keys) if key in variables]


def descriptives_frame(study: Study) -> "pd.DataFrame":
    dataset = load_dataset(study, responses.included(study))
    chosen = correlations.numeric_variables(variables_of(dataset))
    types = {"variable": str, "name": str, "kind": str, "n": int}
    records = correlations.descriptive_records(dataset, chosen)
    return _frame(records, types | dict.fromkeys(("mean", "sd", "alpha"), float))


def correlations_frame(study: Study) -> "pd.DataFrame":
    variables = variables_of(load_dataset(study, responses.included(study)))
    records = []
    if chosen := correlations.numeric_variables(variables):
        records = correlations.pair_records(chosen, correlations.correlate_variables(chosen))
    figures = dict.fromkeys(correlations.PAIR_COLUMNS, float)
    return _frame(records, {"x": str, "y": str, **figures, "n": int})


def _frame(records: list[dict[str, Any]], types: dict[str, Any]) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(records, columns=list(types)).astype(types)


def _departures(study: Study, asked: Specification, dataset: Dataset) -> Iterator[str]:
    if change := _rescoring_of(study, asked, dataset):
        yield f"the scoring changed after answers came in. {change}"
    if rules_were_changed(study):
        yield "the exclusion rules changed after answers came in. The audit log says how."
    if people := decided_against_rules(study):
        yield f"a reviewer kept or excluded {people} of the people against the rules and flags."


def _rescoring_of(study: Study, asked: Specification, dataset: Dataset) -> str:
    sources = [one.source for one in variables_in(asked, dataset)]
    named = {one.key for one in sources if isinstance(one, Scale)}
    # Also the items that these scales used to have.
    scales = (scale for past in study.scorings.all() for scale in past.scoring.scales)
    items = {item for scale in scales if scale.key in named for item in scale.items}
    return rescoring_since_answers(study, items | {one.key for one in sources})
