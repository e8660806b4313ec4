"""Saving fusions. Each is a new version; none changes a stored answer."""

from collections.abc import Sequence

from django.contrib.auth.models import User
from django.db import transaction

from analysis.core.fusion.groups import checked_groups, spell_groups
from analysis.core.prediction.targets import Group
from analysis.fusion.queries import question_named, unused_presets
from analysis.models import Fusion
from analysis.prediction.data import groups_of
from analysis.quality.exclusions import collection_has_begun
from surveys.core.errors import InputError
from surveys.models import Study
from surveys.studies import audit
from surveys.studies.revisions import mark_changed

MAX_REASON_LENGTH = 1000
PRESET_REASON = "As in the PerSense paper"


@transaction.atomic
def fuse(
    *,
    study: Study,
    key: str,
    groups: Sequence[Group],
    reason: str = "",
    user: User | None = None,
    from_data: bool = True,
) -> Fusion:
    """Merge a question's options; no groups brings the original ones back. Workers then retrain.

    `from_data` says that it was chosen after seeing answers, which makes the verdict exploratory.
    Saving the current groups again adds no version.
    """
    question = question_named(study, key)
    groups, reason = checked_groups(question, groups), reason.strip()
    if len(reason) > MAX_REASON_LENGTH or "\0" in reason:
        raise InputError(f"A reason is plain text of up to {MAX_REASON_LENGTH:,} characters.")
    history = list(study.fusions.filter(question_key=key))
    if not history and not groups:
        raise InputError(f"These groups merge nothing, and {key!r} has no fusion to undo.")
    if history and groups_of(history[-1]) == groups and reason in ("", history[-1].reason):
        return history[-1]
    fusion = study.fusions.create(
        question_key=key,
        groups=[{"name": group.name, "codes": list(group.codes)} for group in groups],
        reason=reason,
        # After one fusion that was chosen from the data, every later one is exploratory too.
        from_data=from_data or any(past.from_data and past.groups for past in history),
        author=user,
    )
    mark_changed(study.pk)
    detail = f"{key}: {spell_groups(question, groups)}"
    audit.record(study=study, user=user, action="fuse", detail=detail)
    return fusion


def restore(*, study: Study, fusion: Fusion, user: User | None = None) -> Fusion:
    """Go back to an earlier version, as a new one."""
    return fuse(
        study=study,
        key=fusion.question_key,
        groups=groups_of(fusion),
        reason=fusion.reason,
        user=user,
        from_data=fusion.from_data,
    )


@transaction.atomic
def apply_presets(*, study: Study, user: User | None = None) -> list[Fusion]:
    """Give the paper's merges to those of its questions that are not fused.

    The groups were fixed beforehand, but the choice to use them may follow from the results.
    """
    seen = collection_has_begun(study)
    return [
        fuse(study=study, key=key, groups=groups, reason=PRESET_REASON, user=user, from_data=seen)
        for key, groups in unused_presets(study).items()
    ]
