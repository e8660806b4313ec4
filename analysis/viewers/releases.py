"""An owner's decision to show viewers results that differ by a few people from ones they saw."""

import hashlib
from copy import copy
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db import transaction
from django.utils.translation import gettext as _

from analysis.jobs import kinds, runner
from analysis.models.statistics import SavedAnalysis
from analysis.models.viewers import ShownGroup
from analysis.prediction.plans import real_finishers
from analysis.quality.exclusions import apply_rules
from analysis.statistics import shown_groups
from analysis.viewers import steps
from analysis.viewers.samples import Sample
from surveys.core.errors import InputError
from surveys.models import Study
from surveys.studies import audit
from surveys.studies.revisions import lock_study


@dataclass(frozen=True)
class Held:
    # None if only analyses are held.
    sample: Sample | None
    analyses: list[SavedAnalysis]
    # Those of every saved analysis, so that none is held after the release.
    groups: list[ShownGroup]

    @property
    def digest(self) -> str:
        """The same for the same people and analyses."""
        parts = [self.sample.digest if self.sample else "", *(one.counted for one in self.groups)]
        parts += (one.asked.model_dump_json() for one in self.analyses)
        return hashlib.sha256(" ".join(parts).encode()).hexdigest()


def on_hold(study: Study) -> Held | None:
    if not real_finishers(study).exists():
        return None
    apply_rules(study=study)
    sample, saved = steps.held_sample(study), shown_groups.saved_groups(study)
    analyses = shown_groups.withheld(study, saved)
    if not (sample or analyses):
        return None
    return Held(sample, analyses, [group for groups in saved.values() for group in groups])


def release(*, study: Study, seen: str, user: User | None) -> None:
    """`seen` is the digest of what was on hold when the owner decided."""
    if not (held := on_hold(study)):
        return
    if held.digest != seen:
        raise InputError(_("What is on hold has changed since you opened this page. Decide again."))
    released = [f"the analysis “{one.name}”" for one in held.analyses]
    with transaction.atomic():
        lock_study(copy(study))
        if held.sample:
            steps.unsaved(study, held.sample).save()
            released.insert(0, f"results of {len(held.sample.analysed)} people")
        shown_groups.note_as_seen(held.groups)
        runner.enqueue(kinds.KEEP_REPORT, subject=study.slug, study=study)
        detail = f"{', '.join(released)}, which may give away fewer than ten people"
        audit.record(study=study, user=user, action="show viewers", detail=detail)
