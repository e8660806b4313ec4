"""Using a trained text model."""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import Any

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from analysis.core.text import densities, storage
from analysis.core.text.documents import Documents
from analysis.core.text.model import TrainedModel
from analysis.jobs import blocks, kinds, runner
from analysis.models import Job
from analysis.models.text import KEEP_BATCHES, StoredTexts, TextBatch, TextBlock, TextModel
from analysis.text.queries import estimated_classes, warnings
from surveys.core.errors import InputError

ESTIMATE_COLUMNS = ("row", "label", "estimate", "low", "high", "reason", "chance_of", "warning")
MAX_BATCH = 20_000


def load_fitted(model: TextModel) -> TrainedModel:
    if not model.fitted:
        raise InputError(f"“{model.name}” has not been trained yet.")
    return storage.load(model.fitted)


def estimate_rows(
    *,
    model: TextModel,
    texts: Sequence[str],
    progress: Callable[[float], None] = lambda share: None,
) -> list[list[Any]]:
    """ESTIMATE_COLUMNS for each text and label. A refused text has a reason and no numbers."""
    fitted = load_fitted(model)
    estimates, reasons = fitted.assess(texts, progress)
    classes, weak = estimated_classes(model), warnings(model)
    return [
        [
            *(row, label.name, *([None] * 3 if reason else map(_rounded, numbers)), reason),
            *(classes.get(label.name, ""), "" if reason else weak.get(label.name, "")),
        ]
        for row, (of_text, reason) in enumerate(zip(estimates, reasons, strict=True), 1)
        for label, numbers in zip(fitted.labels, of_text.tolist(), strict=True)
    ]


def explain(*, model: TextModel, text: str) -> dict[str, Any]:
    """JSON: for each label its estimate, the words that moved it, and the adjectives' density."""
    fitted = load_fitted(model)
    if reason := fitted.screen.reasons([text])[0]:
        return {"text": text, "reason": reason, "labels": []}
    one = fitted.documents([text])
    estimates, moving = fitted.estimate(one)[0].tolist(), fitted.word_effects(one)
    labels = [
        dict(zip(("estimate", "low", "high"), numbers, strict=True))
        | {"scale": asdict(density.label), "words": words, "density": _density(density, one)}
        | {"warning": warnings(model).get(density.label.name, "")}
        for numbers, words, density in zip(estimates, moving, fitted.densities, strict=True)
    ]
    return {"text": text, "reason": "", "labels": labels}


def queue_batch(
    *,
    model: TextModel,
    user: User,
    texts: Sequence[str],
    ids: Sequence[str] = (),
    file_name: str = "",
    explains: bool = False,
) -> TextBatch:
    if not 0 < len(texts) <= MAX_BATCH:
        raise InputError(f"There are {len(texts):,} texts. Send 1 to {MAX_BATCH:,} at a time.")
    with (
        blocks.storing(StoredTexts, json.dumps(list(texts)).encode()) as sent,
        transaction.atomic(),
    ):
        batch = TextBatch.objects.create(
            model=model,
            user=user,
            sent=sent,
            ids=list(ids),
            file_name=file_name[-255:],
            explains=explains,
        )
        runner.enqueue(kinds.ESTIMATE_TEXTS, subject=str(batch.pk))
    return batch


def recent_batches(*, model: TextModel, user: User) -> QuerySet[TextBatch]:
    """The user's own lists of estimates that are still kept, the newest first."""
    since = timezone.now() - KEEP_BATCHES
    own = model.batches.filter(user=user, explains=False, created_at__gte=since)
    return own.only("model", "file_name", "created_at").order_by("-id")


def estimate_batch(job: Job) -> None:
    batch = TextBatch.objects.filter(pk=job.subject).first()
    if not (batch and (sent := TextBlock.joined(file__batch=batch))):
        return
    model, texts = batch.model, json.loads(sent)
    if batch.explains:
        result: Any = explain(model=model, text=texts[0])
    else:
        result = estimate_rows(model=model, texts=texts, progress=lambda at: runner.report(job, at))
    with runner.finishing(job):
        TextBatch.objects.filter(pk=batch.pk).update(result=result, sent=None)
    blocks.delete_unused()


def _density(density: densities.Densities, one: Documents) -> dict[str, Any]:
    adjectives = one["adjectives"]
    return {
        "centres": density.centres.tolist(),
        "chances": density.calibrated(adjectives)[0].tolist(),
        "adjectives": int(adjectives.columns(density.adjectives).sum()),
    }


def _rounded(number: float) -> float:
    return float(f"{number:.6g}")
