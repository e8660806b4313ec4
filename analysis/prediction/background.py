"""A study's background variables, which verdicts allow for."""

from analysis.core.inference.variables import variable_of
from analysis.core.prediction.background import Covariate
from surveys.core.dataset import Dataset
from surveys.core.question import Question, Role
from surveys.core.questionnaire import Questionnaire
from surveys.core.scoring import Purpose, Scale


def background_variables(questionnaire: Questionnaire) -> list[Question | Scale]:
    """A background scale stands in for its items."""
    scales = [scale for scale in questionnaire.scales if scale.purpose is Purpose.BACKGROUND]
    in_scales = {key for scale in scales for key in scale.items}
    asked = (question for question in questionnaire.questions if question.role is Role.DEMOGRAPHIC)
    return [*(question for question in asked if question.key not in in_scales), *scales]


def background_names(questionnaire: Questionnaire) -> list[str]:
    return [_name_of(each) for each in background_variables(questionnaire)]


def _name_of(variable: Question | Scale) -> str:
    return variable.name if isinstance(variable, Scale) else variable.text


def covariates(dataset: Dataset) -> list[Covariate]:
    return [_covariate(dataset, each) for each in background_variables(dataset.questionnaire)]


def _covariate(dataset: Dataset, source: Question | Scale) -> Covariate:
    variable = variable_of(dataset, source)
    is_number = not variable.predicts_as_categories
    return Covariate(_name_of(source), variable.values, is_number)
