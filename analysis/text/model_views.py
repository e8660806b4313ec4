"""Making text models and seeing how well they do."""

from collections.abc import Callable
from dataclasses import asdict
from functools import wraps
from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from analysis.core.text.corpus import describe_left_out
from analysis.core.text.methods import DEFAULT_METHOD, FAMILY_NAMES, METHODS
from analysis.jobs import kinds
from analysis.jobs.state import current_job
from analysis.models.text import TextModel
from analysis.text import charts, queries, training
from analysis.text.estimating import load_fitted
from analysis.text.forms import (
    CompareForm,
    FileSourceForm,
    OptionsForm,
    SourceForm,
    StudySourceForm,
)
from surveys.core.errors import InputError
from surveys.models import MemberRole
from surveys.web.access import ResearcherRequest, visible_studies
from surveys.web.floor import floor_of

View = Callable[..., HttpResponse]
SUGGESTED_ADJECTIVES = 24


class ModelRequest(ResearcherRequest):
    # Also whether they may see the words that the model learnt from participants.
    can_train: bool
    floor: int


def model_view(write: MemberRole, *, needs_training: bool = True) -> Callable[[View], View]:
    """Turn `pk` into a model that the user may see. Anything but GET needs the role `write`."""

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: ModelRequest, pk: int, **kwargs: Any) -> HttpResponse:
            needed = MemberRole.VIEWER if request.method in ("GET", "HEAD") else write
            model, role = queries.model_for(request.user, pk, needed)
            request.can_train = role >= MemberRole.ANALYST
            request.floor = floor_of(role)
            if needs_training and not model.trained_at:
                job = current_job(kinds.TRAIN_TEXT, model.pk)
                return model_page(request, model, "untrained", job=job)
            with queries.showing(model, role):
                return view(request, model, **kwargs)

        return guarded

    return decorate


def model_page(request: ModelRequest, model: TextModel, page: str, **context: Any) -> HttpResponse:
    shared: dict[str, Any] = {
        "model": model,
        "report": model.report,
        "method": METHODS[model.method],
    }
    shared["classes"] = list(queries.estimated_classes(model).items())
    return render(request, f"text/{page}.html", shared | {"can_train": request.can_train} | context)


def index(request: ResearcherRequest) -> HttpResponse:
    models = queries.visible_models(request.user).defer("comparison", "options")
    analysed = set(visible_studies(request.user, MemberRole.ANALYST).values_list("pk", flat=True))
    # A viewer finds a model's figures on its own pages, which advance in steps.
    listed = [(one, METHODS[one.method], one.study_id in {None, *analysed}) for one in models]
    return render(request, "text/index.html", {"models": listed})


def new_from_file(request: ResearcherRequest) -> HttpResponse:
    return _new(request, FileSourceForm(request.POST or None, request.FILES or None))


def new_from_study(request: ResearcherRequest) -> HttpResponse:
    no_studies = not visible_studies(request.user, MemberRole.ANALYST).exists()
    return _new(request, StudySourceForm(request.user, request.POST or None), no_studies=no_studies)


def _new(request: ResearcherRequest, form: SourceForm, **context: Any) -> HttpResponse:
    options = OptionsForm(request.POST or None, request.FILES or None)
    if form.is_valid() and options.is_valid():
        try:
            model = training.create_model(
                name=form.cleaned_data["name"],
                source=form.source(request),
                user=request.user,
                method=options.cleaned_data["method"] or DEFAULT_METHOD,
                settings=options.settings(request),
            )
        except InputError as error:
            form.add_error(None, str(error))
        else:
            return redirect("text_estimate", model.pk)
    return render(request, "text/new.html", {"form": form, "options": options} | context)


@model_view(MemberRole.ANALYST)
def accuracy(request: ModelRequest, model: TextModel) -> HttpResponse:
    form = CompareForm(request.POST or None)
    if "stop" in request.POST:
        training.stop_comparison(model=model)
        return redirect("text_accuracy", model.pk)
    if form.is_valid():
        methods = [one for one in METHODS.values() if one.family in form.cleaned_data["families"]]
        training.queue_comparison(model=model, methods=methods)
        return redirect("text_accuracy", model.pk)
    report = model.report
    figures = [charts.gain_chart(report), charts.calibration_chart(report)]
    weak = queries.warnings(model)
    titles = map(charts.title_of, report["scales"])
    unsupported = (scale["name"] in weak for scale in report["scales"])
    chosen = report.get("chosen_groups") or [()] * len(report["labels"])
    return model_page(
        request,
        model,
        "accuracy",
        form=form,
        figures=list(filter(None, figures)),
        labels=list(zip(titles, unsupported, report["labels"], chosen, strict=True)),
        left_out=describe_left_out(report["left_out"]),
        families=_by_family(queries.compared(model)),
        baseline=queries.compared(model)[0].get("mean") or report["mean"],
        outdated=queries.comparison_is_outdated(model),
        job=current_job(kinds.COMPARE_TEXT, model.pk),
    )


@model_view(MemberRole.ANALYST)
def adjectives(request: ModelRequest, model: TextModel) -> HttpResponse:
    if not request.can_train:
        raise PermissionDenied(_("These are participants’ words, which viewers do not see."))
    densities = load_fitted(model).densities
    names = [one.label.name for one in densities]
    position = names.index(request.GET["label"]) if request.GET.get("label") in names else 0
    density, scale = densities[position], asdict(densities[position].label)
    tone = charts.tone_of(scale, position)
    telling = density.most_informative(SUGGESTED_ADJECTIVES)
    word = request.GET.get("word", "").strip().lower() or next(iter(telling), "")
    return model_page(
        request,
        model,
        "adjectives",
        labels=[(one["name"], charts.title_of(one)) for one in model.report["scales"]],
        label=scale["name"],
        word=word,
        telling=telling,
        density=word in density.adjectives and charts.adjective_chart(density, word, tone),
        figures=charts.confidence_charts(scale, model.report["confidence"][position], tone),
    )


@require_POST
@model_view(MemberRole.ANALYST, needs_training=False)
def retrain(request: ModelRequest, model: TextModel) -> HttpResponse:
    training.queue_training(model=model)
    if model.trained_at:
        messages.info(
            request,
            _("The model will be retrained if its texts or the installed extras have changed."),
        )
    return redirect("text_estimate", model.pk)


@require_POST
@model_view(MemberRole.ANALYST, needs_training=False)
def delete(request: ModelRequest, model: TextModel) -> HttpResponse:
    training.delete_model(model=model, user=request.user)
    messages.success(request, _("“%s” was deleted.") % model.name)
    return redirect("text")


def _by_family(results: list[dict[str, Any]]) -> dict[str, list[dict[str, Any]]]:
    families: dict[str, list[dict[str, Any]]] = {}
    for result in results:
        method = METHODS[result["method"]]
        families.setdefault(FAMILY_NAMES[method.family], []).append(result | {"name": method.name})
    return families
