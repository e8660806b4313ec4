"""Keeping an analysis from viewers while one of its groups is too like one that they have seen.

The whole sample advances in steps of ten (analysis.viewers.steps). But if one of ten newcomers is a
woman, the women's mean before and after gives her answer away. So does a second analysis of nearly
the same subgroup. And if one person is in no group, the overall mean gives theirs away.
"""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from copy import copy
from functools import cache

import numpy as np
from django.db import transaction

from analysis.core.arrays import pack, unpack
from analysis.core.inference.analyses import check
from analysis.core.inference.groups import groups_in
from analysis.core.inference.specification import Specification
from analysis.models.statistics import SavedAnalysis
from analysis.models.viewers import ShownGroup
from surveys.core.dataset import Dataset
from surveys.core.errors import InputError
from surveys.core.small_groups import SMALLEST_GROUP
from surveys.models import Study
from surveys.studies import responses
from surveys.studies.datasets import load_dataset
from surveys.studies.revisions import lock_study


def digests_of(asked: Specification, dataset: Dataset) -> list[str]:
    """Stored with a result, so that `admit` reads no answers once viewers have seen it."""
    groups = groups_in(asked, dataset, SMALLEST_GROUP)
    return [_digest(dataset.response_ids[group.counted]) for group in groups]


def admit(*, study: Study, asked: Specification, digests: list[str]) -> bool:
    """Whether viewers may see it for `study.revision`. If so, its groups count as seen."""
    if study.shown_groups.filter(counted__in=digests).count() == len(digests):
        return True
    groups = _groups_of(study, asked, load_dataset(study, responses.included(study)))
    with transaction.atomic():
        lock_study(now := copy(study))
        if now.revision != study.revision or not _are_apart(groups, _seen(study)):
            return False
        note_as_seen(groups)
    return True


def note_as_seen(groups: Iterable[ShownGroup]) -> None:
    ShownGroup.objects.bulk_create(groups, ignore_conflicts=True)


def saved_groups(study: Study) -> dict[SavedAnalysis, list[ShownGroup]]:
    """Unsaved rows for each saved analysis that viewers could see, in the report's order."""
    if not (saved := study.analyses.order_by("-planned", "id")):
        return {}
    dataset, found = load_dataset(study, responses.included(study)), {}
    for analysis in saved:
        with suppress(InputError):
            check(analysis.asked, dataset)
            found[analysis] = _groups_of(study, analysis.asked, dataset)
    return found


def withheld(study: Study, saved: dict[SavedAnalysis, list[ShownGroup]]) -> list[SavedAnalysis]:
    """Those that a viewer who opened them all in turn would not see."""
    seen, held = _seen(study), []
    for analysis, groups in saved.items():
        if _are_apart(groups, seen):
            seen += groups
        else:
            held.append(analysis)
    return held


def _seen(study: Study) -> list[ShownGroup]:
    return list(study.shown_groups.defer("ids"))


def _groups_of(study: Study, asked: Specification, dataset: Dataset) -> list[ShownGroup]:
    return [
        ShownGroup(
            study=study,
            members=_digest(dataset.response_ids[group.members]),
            counted=_digest(ids := dataset.response_ids[group.counted]),
            people=len(ids),
            ids=pack({"steps": np.diff(ids, prepend=0)}, compress=True),
        )
        for group in groups_in(asked, dataset, SMALLEST_GROUP)
    ]


def _digest(ids: np.ndarray) -> str:
    return hashlib.sha256(ids.astype("<i8").tobytes()).hexdigest()


def _are_apart(groups: list[ShownGroup], seen: list[ShownGroup]) -> bool:
    """Whether each new group holds ten people, and differs by ten from every other."""
    known = {group.counted: group for group in seen}
    ids_of = cache(lambda counted: unpack(known[counted].ids)["steps"].cumsum())
    for group in groups:
        if group.counted in known:
            continue
        if group.people < SMALLEST_GROUP:
            return False
        # The same members differ only in who skipped a question, which singles out nobody.
        near = [
            other.counted
            for other in known.values()
            if abs(other.people - group.people) < SMALLEST_GROUP and other.members != group.members
        ]
        known[group.counted] = group
        ids = ids_of(group.counted)
        changed = (np.setxor1d(ids, ids_of(one), assume_unique=True) for one in near)
        if any(len(people) < SMALLEST_GROUP for people in changed):
            return False
    return True
