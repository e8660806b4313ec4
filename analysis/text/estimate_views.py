"""Estimates for texts that a user brings."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from analysis.core.text import descriptors
from analysis.core.text.methods import METHODS
from analysis.core.text.tokens import token_spans
from analysis.jobs import kinds
from analysis.jobs.state import current_job
from analysis.models.text import TextBatch, TextModel
from analysis.prediction.served import Prediction, above_floor
from analysis.text import charts, estimating, queries
from analysis.text.answers import answers_from_text
from analysis.text.forms import ManyTextsForm, PasteForm
from analysis.text.model_views import ModelRequest, model_page, model_view
from surveys.core.errors import InputError
from surveys.core.spreadsheet import write_csv
from surveys.core.tables.roster import read_column, with_ids
from surveys.models import MemberRole
from surveys.web.access import ResearcherRequest
from surveys.web.forms import errors_on
from surveys.web.uploads import reading

ROWS_SHOWN = 100


@model_view(MemberRole.VIEWER)
def estimate(request: ModelRequest, model: TextModel) -> HttpResponse:
    many = "column" in request.POST
    paste = PasteForm(None if many else request.POST or None)
    upload = ManyTextsForm(request.POST, request.FILES) if many else ManyTextsForm()
    result: dict[str, Any] = {}
    if upload.is_valid():
        given = upload.cleaned_data
        with errors_on(upload), reading(request, given["file"]) as file:
            texts, ids = read_column(file, given["column"], given["id_column"])
            return _queue(request, model, texts=texts, ids=ids, file_name=file.name)
    if paste.is_valid():
        text = paste.cleaned_data["text"]
        if METHODS[model.method].refits_on_use:
            return _queue(request, model, texts=[text], explains=True)
        try:
            result = _shown(estimating.explain(model=model, text=text))
        except InputError as error:
            paste.add_error(None, str(error))
    return _estimate_page(request, model, paste=paste, upload=upload, **result)


@model_view(MemberRole.VIEWER)
def batch(request: ModelRequest, model: TextModel, number: int) -> HttpResponse:
    own = TextBatch.objects.filter(model=model, user=request.user)
    found = get_object_or_404(own, pk=number)
    if found.result is None:
        return model_page(request, model, "batch", job=current_job(kinds.ESTIMATE_TEXTS, number))
    if found.explains:
        forms = {"paste": PasteForm(initial=found.result), "upload": ManyTextsForm()}
        return _estimate_page(request, model, **forms, **_shown(found.result))
    if "csv" in request.GET:
        file = HttpResponse("\ufeff", content_type="text/csv; charset=utf-8")
        file["Content-Disposition"] = 'attachment; filename="estimates.csv"'
        write_csv(file, *with_ids(estimating.ESTIMATE_COLUMNS, found.result, found.ids))
        return file
    lines = [dict(zip(estimating.ESTIMATE_COLUMNS, row, strict=True)) for row in found.result]
    # Each text has a line for every label. A refused text has the same reason in all of them.
    rows = [list(own) for _, own in groupby(lines, itemgetter("row"))]
    estimated = [row for row in rows if not row[0]["reason"]]
    shown = {
        "rows": rows[:ROWS_SHOWN],
        "columns": (estimated or rows)[0],
        "weak": list(dict.fromkeys(line["label"] for line in lines if line["warning"])),
        "texts": len(rows),
        "estimated": len(estimated),
    }
    return model_page(request, model, "batch", batch=found, **shown)


@model_view(MemberRole.VIEWER)
def answers(request: ModelRequest, model: TextModel) -> HttpResponse:
    form, result = PasteForm(request.POST or None), {}
    if form.is_valid():
        try:
            found = answers_from_text(model=model, text=form.cleaned_data["text"])
        except InputError as error:
            form.add_error("text", str(error))
        else:
            predictions = above_floor(found.predictions, request.floor)
            guesses = sorted(map(_guess, predictions), key=lambda guess: -guess["shift"])
            result = {"items": found.items, "guesses": guesses}
    scored = model.report["answers"]
    questions = sorted(scored["questions"], key=lambda one: -one["skill"]) if scored else []
    return model_page(request, model, "answers", form=form, questions=questions, **result)


def describe(request: ResearcherRequest) -> HttpResponse:
    form = PasteForm(request.POST or None)
    context: dict[str, Any] = {"form": form}
    if form.is_valid():
        text = form.cleaned_data["text"]
        found = descriptors.mentions(text)
        context["pieces"] = list(_pieces(text, [(one.start, one.end, "up") for one in found]))
        context["traits"] = descriptors.profile(found)
    return render(request, "text/descriptors.html", context)


def _estimate_page(request: ModelRequest, model: TextModel, **context: Any) -> HttpResponse:
    batches = estimating.recent_batches(model=model, user=request.user)
    shown = {"batches": batches, "weak": list(queries.warnings(model))}
    return model_page(request, model, "estimate", **shown | context)


def _queue(request: ModelRequest, model: TextModel, **sent: Any) -> HttpResponse:
    made = estimating.queue_batch(model=model, user=request.user, **sent)
    return redirect("text_batch", model.pk, made.pk)


def _shown(result: dict[str, Any]) -> dict[str, Any]:
    spans, labels = list(token_spans(result["text"])), []
    for position, label in enumerate(result["labels"]):
        side = {word: "up" if effect > 0 else "down" for word, effect in label["words"].items()}
        marked = [(start, end, side[word]) for word, start, end in spans if word in side]
        labels.append(
            {
                "title": charts.estimate_title(label["scale"]),
                "warning": label["warning"],
                "up": [word for word in side if side[word] == "up"],
                "down": [word for word in side if side[word] == "down"],
                "pieces": list(_pieces(result["text"], marked)),
                "density": charts.text_density_chart(
                    label, charts.tone_of(label["scale"], position)
                ),
            }
        )
    figures = charts.estimate_charts(result["labels"])
    return {"reason": result["reason"], "labels": labels, "figures": figures}


def _pieces(text: str, marked: Iterable[tuple[int, int, str]]) -> Iterator[tuple[str, str]]:
    """Split the text into (piece, highlight or "") pairs, which the template escapes."""
    done = 0
    for start, end, mark in marked:
        if start >= done:
            yield text[done:start], ""
            yield text[start:end], mark
            done = end
    yield text[done:], ""


def _guess(prediction: Prediction) -> dict[str, Any]:
    chances = prediction.probabilities[0]
    best = int(chances.argmax())
    return {
        "question": prediction.question.text,
        "answer": prediction.options[best].label,
        "chance": float(chances[best]),
        "share": float(prediction.shares[best]),
        "shift": float(np.abs(chances - prediction.shares).sum()),
    }
