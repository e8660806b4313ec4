"""Storing a change to a study's scoring. The editor, the Scales page and imports all end here."""

from django.contrib.auth.models import User

from surveys.core.changes import describe_rescoring
from surveys.core.questionnaire import pool, scored
from surveys.core.rescoring import check_comparable, settled, without_abandoned_steps
from surveys.core.scoring import Scoring
from surveys.models import ScoringVersion, Study
from surveys.studies import audit
from surveys.studies.inclusion import judge_again
from surveys.studies.queries import current_scoring
from surveys.studies.revisions import mark_changed


def store_scoring(*, study: Study, scoring: Scoring, user: User | None) -> ScoringVersion | None:
    """Rescore everyone, unless nothing changes. Call it in a transaction, after `lock_study`.

    The questions that it names must already be stored, in a published version or in the draft.
    """
    versions, old = list(study.versions.all()), current_scoring(study)
    pooled = pool([version.questionnaire for version in versions])
    if (scoring := settled(scoring, pooled)) == old:
        return None
    scoring = without_abandoned_steps(scoring, old)
    published = [version.questionnaire for version in versions if version.published_at]
    check_comparable([scale for scale in scoring.scales if scale not in old.scales], published)
    note = describe_rescoring(old, scoring)
    audit.record(study=study, user=user, action="rescore", detail=note)
    for version in versions:
        before, after = (scored(version.questionnaire.with_scoring(one)) for one in (old, scoring))
        judge_again(version.responses.all(), study=study, before=before, after=after)
    if published:
        mark_changed(study.pk)
    return study.scorings.create(definition=scoring.as_stored(), note=note, author=user)
