"""Storing a change to a study's scoring. The editor, the Scoring page and imports all end here."""

from collections.abc import Container

from django.contrib.auth.models import User

from surveys.core.changes import describe_rescoring
from surveys.core.questionnaire import pool, scored
from surveys.core.rescoring import check_comparable, settled, without_abandoned_steps
from surveys.core.scoring import Scoring
from surveys.models import ScoringVersion, Study
from surveys.studies import audit, responses
from surveys.studies.inclusion import checks_differ
from surveys.studies.judging import start_judging
from surveys.studies.queries import current_scoring, scoring_at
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
        if checks_differ(before, after):
            start_judging(study, version, after)
    if published:
        mark_changed(study.pk)
    return study.scorings.create(definition=scoring.as_stored(), note=note, author=user)


def rescoring_since_answers(study: Study, keys: Container[str]) -> str:
    """How these questions' scoring differs from when the first answers came, if it does."""
    if (first := scoring_at(study, responses.first_arrival(study))) is None:
        return ""
    then, now = (_as_computed(scoring, keys) for scoring in (first, current_scoring(study)))
    now = _without_later_non_answers(now, then)
    return "" if then == now else describe_rescoring(then, now)


def _without_later_non_answers(now: Scoring, then: Scoring) -> Scoring:
    """An item's new option that is worth nothing, such as a missing code, rescored nobody."""
    variables = dict(now.variables)
    for key in then.first_scales().keys() & variables.keys():
        before, points = then.variable(key).points, variables[key].points
        kept = {code: one for code, one in points.items() if one is not None or code in before}
        variables[key] = variables[key].replace(points=kept)
    return now.replace(variables=variables)


def _as_computed(scoring: Scoring, keys: Container[str]) -> Scoring:
    """Without the scales' names, order and feedback, which change no score."""
    part = scoring.restricted(keys)
    scales = (scale.replace(name="", feedback=False) for scale in part.scales)
    return part.replace(scales=tuple(sorted(scales, key=lambda scale: scale.key)))
