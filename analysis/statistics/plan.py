"""The planned analyses as a text for a preregistration. It holds no results."""

from django.template.loader import render_to_string
from django.utils import timezone

from analysis.core.evaluation import FOLDS
from analysis.core.inference.variables import Measure, Variable
from analysis.prediction.plans import rules_were_changed
from analysis.quality.exclusions import collection_has_begun
from analysis.quality.screening import rules_in_words, rules_of
from analysis.statistics.queries import in_words, variables_in, without_people
from surveys.core.scores import MIN_ANSWERED_SHARE
from surveys.core.scoring import Scale
from surveys.models import Study
from surveys.studies.scoring import rescoring_since_answers


def write_plan(study: Study) -> str:
    dataset, planned = without_people(study), study.analyses.filter(planned=True)
    used = {one.key: one for saved in planned for one in variables_in(saved.asked, dataset)}
    has_begun = collection_has_begun(study)
    context = {
        "study": study,
        "now": timezone.now(),
        "has_begun": has_begun,
        "analyses": [(saved, in_words(saved.asked, dataset)) for saved in planned],
        "kinds": {saved.asked.method.kind for saved in planned},
        "variables": [(one, _definition(one)) for one in used.values()],
        "rules": rules_in_words(study, rules_of(study)).values(),
        "rules_changed": has_begun and rules_were_changed(study),
        "rescoring": has_begun and rescoring_since_answers(study, dataset.questionnaire.positions),
        "answered_share": MIN_ANSWERED_SHARE,
        "folds": FOLDS,
    }
    return render_to_string("statistics/plan.txt", context)


def _definition(variable: Variable) -> str:
    if isinstance(scale := variable.source, Scale):
        items = ", ".join(item + " (reversed)" * (item in scale.reversed) for item in scale.items)
        return f"The {scale.method} of {items}, each from {scale.ends[0]:g} to {scale.ends[1]:g}."
    if variable.is_numeric:
        return "A number."
    if variable.measure is Measure.ORDERED:
        points = (f"{at:g} = {label}" for at, label in variable.labels.items())
        return f"Ordered answers: {'; '.join(points)}."
    kind = "Randomly assigned" if variable.measure is Measure.CONDITION else "Categories"
    return f"{kind}: {'; '.join(variable.labels.values())}."
