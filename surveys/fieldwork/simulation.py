"""Adding simulated respondents to a study."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from datetime import timedelta
from typing import Any

import numpy as np
from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from surveys.core.codes import PAGE_SECONDS_DTYPE
from surveys.core.errors import InputError
from surveys.core.questionnaire import scored
from surveys.core.simulation import simulate
from surveys.editor.services import publish
from surveys.models import Response, Study, TextSample, Version
from surveys.studies import audit, responses, staging
from surveys.studies.bulk import insert_rows, part_of, stored_moments, stored_rows
from surveys.studies.conversion_notes import require_settled
from surveys.studies.inclusion import judged_columns
from surveys.studies.queries import current_scoring, current_version
from surveys.studies.revisions import lock_study, mark_changed

Status = Response.Status
Columns = Mapping[str, Sequence[Any]]
RECRUITING_TIME = timedelta(days=7)


def add_simulated(
    *,
    study: Study,
    people: int,
    seed: int | None = None,
    careless: float = 0.08,
    signal: float = 1.0,
    user: User | None = None,
) -> None:
    """Without a seed, each batch draws new people: copies would leak across folds."""
    _refuse_if_real(study)
    require_settled(study)  # Simulating publishes the draft.
    seen = _state(study)
    staging.clear_leftovers_of(study)
    version = current_version(study) or study.versions.get()
    seed = responses.counted(study).count() if seed is None else seed
    questionnaire = version.questionnaire.with_scoring(current_scoring(study))
    drawn = simulate(questionnaire, people, seed=seed, careless=careless, signal=signal)
    now, answers = timezone.now(), stored_rows(drawn.answers)
    ends = [now - RECRUITING_TIME * (1 - (person + 1) / people) ** 2 for person in range(people)]
    spans = zip(ends, np.nansum(drawn.page_seconds, axis=1).tolist(), strict=True)
    complete = (~drawn.screened_out).tolist()
    columns = {
        "answers": answers,
        "not_shown": stored_rows(drawn.not_shown),
        "status": [Status.COMPLETE.value if one else Status.SCREENED_OUT.value for one in complete],
        "page_seconds": stored_rows(drawn.page_seconds.astype(PAGE_SECONDS_DTYPE)),
        "order_seed": drawn.order_seeds.tolist(),
        "started_at": stored_moments(end - timedelta(seconds=taken) for end, taken in spans),
        "finished_at": stored_moments(ends),
        **judged_columns(
            zip(answers, complete, strict=True), study=study, questionnaire=scored(questionnaire)
        ),
    }
    shared = {
        "study_id": study.pk,
        "version_id": version.pk,
        "token": None,
        "source": Response.Source.SIMULATED,
        "pages_done": drawn.page_seconds.shape[1],
    }
    is_large = staging.needs_turns(people)
    with staging.out_of_sight() if is_large else nullcontext():
        if is_large:
            with transaction.atomic():
                _lock_unchanged(study, seen)
                ids = staging.reserve_ids(study, people)
            staging.in_turns(_inserting(ids, columns, drawn.texts, shared))
        with transaction.atomic():
            _lock_unchanged(study, seen)
            # A version with answers must not change, so it is published.
            if current_version(study) is None:
                publish(study=study, user=user)
            if is_large:
                study.staged_imports.all().delete()
            else:
                insert_rows(Response, columns, **shared)
                _insert_texts(_newest_ids(version, people) if drawn.texts else [], drawn.texts)
            Study.objects.filter(pk=study.pk).update(has_simulated=True)
            mark_changed(study.pk)
            detail = f"{people} people, seed {seed}, careless share {careless}, signal {signal}"
            audit.record(study=study, user=user, action="simulate", detail=detail)
    study.refresh_from_db()


def _state(study: Study) -> tuple[object, ...]:
    """What the drawn people rest on: the questions, and the earlier batches that set the seed."""
    batches = study.events.filter(action__in=("simulate", "erase"))
    version = current_version(study) or study.versions.get()
    return version.pk, version.definition, batches.count()


def _lock_unchanged(study: Study, seen: tuple[object, ...]) -> None:
    lock_study(study)
    _refuse_if_real(study)  # Someone may have entered while these were drawn.
    if _state(study) != seen:
        raise InputError("The study changed during the simulation, so nobody was added. Try again.")


def _inserting(
    ids: range, columns: Columns, texts: Columns, shared: dict[str, Any]
) -> Iterator[None]:
    for step in staging.steps_through(len(ids)):
        insert_rows(Response, part_of({"id": ids, **columns}, step), **shared)
        _insert_texts(ids[step], part_of(texts, step))
        yield


def _newest_ids(version: Version, people: int) -> list[int]:
    simulated = version.responses.filter(source=Response.Source.SIMULATED).order_by("-id")
    return list(simulated.values_list("id", flat=True)[:people])[::-1]


def _insert_texts(ids: Sequence[int], texts: Columns) -> None:
    for key, column in texts.items():
        written = {pk: text for pk, text in zip(ids, column, strict=True) if text}
        insert_rows(
            TextSample, {"response_id": [*written], "text": [*written.values()]}, question_key=key
        )


def _refuse_if_real(study: Study) -> None:
    if responses.real(study).exists():
        raise InputError(
            f"{study.slug!r} has real respondents, so simulated ones cannot join it. "
            "Simulate into a new study."
        )
