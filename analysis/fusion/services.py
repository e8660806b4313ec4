"""Saving fusions. Each is a new version; none changes a stored answer."""

from collections.abc import Sequence

from django.contrib.auth.models import User
from django.db import transaction

from analysis.core.fusion.groups import checked_groups, require_distinct_names, spell_groups
from analysis.core.prediction.targets import Group, grouping_of
from analysis.fusion.queries import question_named, responses_to, unused_presets
from analysis.models import Fusion
from analysis.prediction.data import groups_of
from analysis.prediction.fusion_plans import fusion_histories
from analysis.quality.exclusions import collection_has_begun
from surveys.core.errors import InputError
from surveys.models import Response, Study
from surveys.studies import audit
from surveys.studies.revisions import lock_study, mark_changed

MAX_REASON_LENGTH = 1000
PRESET_REASON = "As in the PerSense paper"
NOT_TAKEN_AS_PLANNED = (
    "The fusion is saved, but as exploratory. Only a question's first fusion can be declared as "
    "planned, and not one that PerSense suggested from the answers."
)


@transaction.atomic
def fuse(
    *,
    study: Study,
    key: str,
    groups: Sequence[Group],
    reason: str = "",
    user: User | None = None,
    planned: bool = False,
) -> Fusion:
    """Merge a question's options; no groups brings the original ones back. Workers then retrain.

    `planned` states that the groups were chosen before anyone saw the answers. It counts only
    where the record cannot tell. Saving the current groups again adds no version.
    """
    lock_study(study)
    question = question_named(study, key)
    groups, reason = checked_groups(question, groups), reason.strip()
    require_distinct_names(question, groups)
    if len(reason) > MAX_REASON_LENGTH or "\0" in reason:
        raise InputError(f"A reason is plain text of up to {MAX_REASON_LENGTH:,} characters.")
    latest = study.fusions.filter(question_key=key).last()
    if not latest and not groups:
        raise InputError(f"These groups merge nothing, and {key!r} has no fusion to undo.")
    if latest and groups_of(latest) == groups and reason in ("", latest.reason):
        return latest
    suggested = study.fusion_previews.filter(
        question_key=key, grouping=grouping_of(groups), suggested=True
    )
    fusion = study.fusions.create(
        question_key=key,
        groups=[{"name": group.name, "codes": list(group.codes)} for group in groups],
        reason=reason,
        basis=_basis(study, key, declared=planned and not latest and not suggested.exists()),
        author=user,
    )
    _record(study, user, f"{key}: {spell_groups(question, groups)}")
    return fusion


def restore(*, study: Study, fusion: Fusion, user: User | None = None) -> Fusion:
    """Go back to an earlier version, as a new one."""
    groups = groups_of(fusion)
    return fuse(
        study=study, key=fusion.question_key, groups=groups, reason=fusion.reason, user=user
    )


@transaction.atomic
def withdraw_plan(*, study: Study, key: str, user: User | None = None) -> None:
    """Say that a question's planned fusion was not planned after all. Its groups stay."""
    lock_study(study)
    history = fusion_histories(study)[key]
    if history.plan:
        latest = history.versions[-1]
        study.fusions.create(
            question_key=key,
            groups=latest.groups,
            reason=latest.reason,
            basis=Fusion.Basis.WITHDRAWN,
            author=user,
        )
        _record(study, user, f"{key}: plan withdrawn")


@transaction.atomic
def apply_presets(*, study: Study, user: User | None = None) -> list[Fusion]:
    """Give the paper's merges to those of its questions that are not fused.

    The groups were fixed beforehand, but the choice to use them may follow from the results.
    """
    planned = not collection_has_begun(study)
    return [
        fuse(study=study, key=key, groups=groups, reason=PRESET_REASON, user=user, planned=planned)
        for key, groups in unused_presets(study).items()
    ]


def _basis(study: Study, key: str, *, declared: bool) -> Fusion.Basis:
    responses = responses_to(study, key)
    if not responses.exists():
        return Fusion.Basis.BEFORE_ANSWERS
    if declared:
        return Fusion.Basis.DECLARED
    is_real = responses.exclude(source=Response.Source.SIMULATED).exists()
    return Fusion.Basis.AFTER_ANSWERS if is_real else Fusion.Basis.SIMULATED


def _record(study: Study, user: User | None, detail: str) -> None:
    mark_changed(study.pk)
    audit.record(study=study, user=user, action="fuse", detail=detail)
