from typing import Any

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from analysis.classifiers.charts import approximation_notes, mean_label, shaded
from analysis.classifiers.queries import (
    GRID_MODELS,
    approximations_used,
    classifier_grid,
    model_means,
    results_stamp,
    sorted_rows,
    training_status,
)
from analysis.core.grid.settings import TOP_ITEMS
from analysis.core.model_names import LIVE, MODEL_NAMES
from analysis.core.prediction.targets import MIN_PEOPLE
from surveys.models import MemberRole, Study
from surveys.web.access import StudyRequest, study_view
from surveys.web.polling import is_unchanged

QUESTIONS_PER_PAGE = 100


@require_safe
@study_view(MemberRole.VIEWER)
def classifiers(request: StudyRequest, study: Study) -> HttpResponse:
    stamp, polling = results_stamp(study), "HX-Request" in request.headers
    if is_unchanged(request, stamp):
        return HttpResponse(status=204)
    rows = classifier_grid(study)
    means = model_means(rows)
    sort = request.GET.get("sort", "")
    measure = "accuracy" if request.GET.get("by") == "accuracy" else "gain"
    columns = _columns(sort)
    if any(column["order"] for column in columns):
        rows = sorted_rows(rows, sort.removeprefix("-"), measure, sort.startswith("-"))
    page = Paginator(rows, QUESTIONS_PER_PAGE).get_page(request.GET.get("page"))
    context = {
        "stamp": stamp,
        "columns": columns,
        "measure": measure,
        "model_sort": sort if sort.removeprefix("-") in GRID_MODELS else f"-{LIVE}",
        "page": page,
        "rows": [(row, shaded(row.cells)) for row in page],
        "mean_baseline": next((mean.baseline for mean in means.values()), None),
        "has_scores": any(row.cells for row in rows),
        "mean_label": mean_label(rows),
        "means": shaded(means),
        "notes": approximation_notes(approximations_used(study)),
        "min_people": MIN_PEOPLE,
        "top_items": TOP_ITEMS,
    }
    if polling:
        return render(request, "classifiers/results.html", context)
    return render(
        request, "classifiers/classifiers.html", context | {"training": training_status(study)}
    )


def _columns(sort: str) -> list[dict[str, Any]]:
    """The first click sorts text ascending and numbers descending. A second click reverses it."""
    names = {"question": _("Question"), "people": _("People"), "baseline": _("Baseline")}
    names |= {model: MODEL_NAMES[model] for model in GRID_MODELS}
    columns = []
    for key, name in names.items():
        first, second = (key, f"-{key}") if key == "question" else (f"-{key}", key)
        order = {key: "ascending", f"-{key}": "descending"}.get(sort)
        columns.append({"name": name, "order": order, "sort": second if sort == first else first})
    return columns
