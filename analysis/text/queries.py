"""Finding text models, who may use them, and their stored figures."""

from contextlib import AbstractContextManager, nullcontext
from typing import Any

from django.contrib.auth.models import User
from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404

from analysis.core.text.methods import METHODS
from analysis.models.text import TextModel
from surveys.core.errors import InputError
from surveys.models import MemberRole
from surveys.web.access import study_for, visible_studies
from surveys.web.floor import showing_results

FIGURE_COLUMNS = (
    *("method", "label", "n", "accuracy", "baseline_accuracy", "accuracy_low", "accuracy_high"),
    *("precision", "f_measure", "calibration_error", "mae", "baseline_mae", "rmse"),
    *("baseline_rmse", "correlation", "coverage", "mrr", "baseline_mrr", "size_reduction"),
    "chance_of",
)
NO_BETTER = "On held-out authors, this did not clearly beat ignoring the text."


def visible_models(user: User) -> QuerySet[TextModel]:
    models = TextModel.objects.select_related("study").order_by("-id")
    if user.is_superuser:
        return models
    return models.filter(Q(owner=user) | Q(study__in=visible_studies(user)))


def model_for(
    user: User, pk: int, at_least: MemberRole = MemberRole.VIEWER
) -> tuple[TextModel, MemberRole]:
    """Another team's model is a 404, and too low a role in its study a 403."""
    model = get_object_or_404(visible_models(user), pk=pk)
    if model.study is None:
        return model, MemberRole.OWNER
    return model, study_for(user, model.study.slug, at_least)[1]


def showing(model: TextModel, role: MemberRole) -> AbstractContextManager[None]:
    """A study's model is one of its results, which viewers see only in steps."""
    return showing_results(model.study, role) if model.study else nullcontext()


def model_named(name: str) -> TextModel:
    """For commands, whose own models come before those made in the dashboard."""
    trained = TextModel.objects.exclude(trained_at=None).order_by("-id")
    named = trained.filter(name=name.strip())
    if own := named.filter(owner=None, study=None).first():
        return own
    if len(named) > 1:
        raise InputError(
            f"{len(named)} teams have a text model {name!r}. Train one with a new name."
        )
    if named:
        return named[0]
    known = ", ".join(trained.values_list("name", flat=True)[:20])
    hint = f"The models are: {known}." if known else "Make one with text_train."
    raise InputError(f"There is no trained text model {name!r}. {hint}")


def estimated_classes(model: TextModel) -> dict[str, str]:
    """For each label with two classes, the one whose chance is estimated."""
    scales = model.report.get("scales", ())
    return {scale["name"]: scale["classes"][1] for scale in scales if scale["classes"]}


def warnings(model: TextModel) -> dict[str, str]:
    """For each label whose gain over the baseline has a 95% interval that reaches zero."""
    return {one["label"]: NO_BETTER for one in model.report["labels"] if one["gain_low"] <= 0}


def compared(model: TextModel) -> list[dict[str, Any]]:
    """The figures of each method, on the same folds, in the catalogue's order."""
    found = model.comparison.get("methods") or {model.method: model.report}
    return [found[key] for key in METHODS if found.get(key)]


def comparison_is_outdated(model: TextModel) -> bool:
    return model.comparison.get("fingerprint", model.fingerprint) != model.fingerprint


def figure_rows(model: TextModel) -> list[list[Any]]:
    """FIGURE_COLUMNS for each method and label, then the mean over labels.

    An outdated comparison is left out, because the rows have no column that could mark it.
    """
    results = [model.report] if comparison_is_outdated(model) else compared(model)
    classes = estimated_classes(model)
    rows = (
        figures | {"method": result["method"], "chance_of": classes.get(figures.get("label"))}
        for result in results
        if "mean" in result
        for figures in (*result["labels"], *[result["mean"]] * (len(result["labels"]) > 1))
    )
    return [[row.get(column) for column in FIGURE_COLUMNS] for row in rows]
