"""What the check page shows of an import that has not yet happened. It is plain data."""

import hashlib
import json
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict
from typing import Any

from analysis.uploads.forms import OPTION_INSTRUCTIONS
from surveys.core.errors import InputError, Note
from surveys.core.importing.design import known_questions
from surveys.core.importing.keying import KeyedScale, find_keying, scales_of_study
from surveys.core.importing.plan import ANSWERS, Plan
from surveys.core.tables import Source
from surveys.importing.queries import import_destination
from surveys.importing.summary import Summary, shown_steps
from surveys.models import Study


def worded_for_page(notes: Iterable[Note]) -> list[str]:
    return [note if isinstance(note, str) else note.for_page(OPTION_INSTRUCTIONS) for note in notes]


def passed_check(plan: Plan, summary: Summary) -> dict[str, Any]:
    """`digest` goes into the form, so that only what the user has seen is imported."""
    blanked: dict[str, list[tuple[str, int]]] = {}
    for one in summary.blanked:
        blanked.setdefault(one.value, []).append((one.column, one.cells))
    check = {
        "people": asdict(summary.people),
        "scales": [
            {
                "key": scale.key,
                "name": scale.name,
                "purpose": scale.purpose,
                "count": len(scale.items),
                "reversed": summary.reversed_in(scale),
                "steps": shown_steps(scale),
            }
            for scale in summary.scales
        ],
        "blanked": [
            {"value": value, "cells": sum(cells for _, cells in columns), "columns": columns}
            for value, columns in blanked.items()
        ],
        "notes": worded_for_page(summary.notes),
    }
    shown = json.dumps([plan.as_stored(), check], sort_keys=True)
    return check | {"digest": hashlib.sha256(shown.encode()).hexdigest()}


def failed_check(
    source: Source, plan: Plan, study: Study | None, error: InputError
) -> dict[str, Any]:
    """With the scales of the study and of the plan, so that the page can ask for their steps."""
    scales: list[KeyedScale] = []
    with suppress(InputError):
        target = import_destination(study)
        known = known_questions(source, plan.columns(*ANSWERS), target.questionnaire)
        scales += scales_of_study(target.scoring, known)
        scales += find_keying(source, plan).scales
    shown = {
        scale.key: {
            "key": scale.key,
            "name": scale.name,
            "count": len(scale.columns),
            "reversed": [column for column, reverse in scale.columns.items() if reverse],
        }
        for scale in scales
    }
    return {"problem": error.message.for_page(OPTION_INSTRUCTIONS), "scales": list(shown.values())}
