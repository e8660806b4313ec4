"""Changing who is analysed: a study's rules, and reviewers' decisions, which override them."""

from collections.abc import Iterable, Iterator
from copy import copy
from itertools import chain

import numpy as np
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Case, Q, QuerySet, TextField, Value, When
from django.db.models.functions import Concat
from django.utils import timezone
from django.utils.translation import gettext as _

from analysis.jobs import kinds
from analysis.jobs.state import job_state
from analysis.quality.screening import Screened, load_screened, rules_in_words, rules_of
from surveys.core.careless.rules import Rules
from surveys.core.errors import InputError
from surveys.core.subgroups import check_subgroup
from surveys.models import Response, Study
from surveys.studies import audit, responses
from surveys.studies.inclusion import IDS_PER_QUERY
from surveys.studies.judging import finish_judging
from surveys.studies.revisions import lock_study, mark_changed
from surveys.studies.simulated import analyses_both

MAX_NOTE_LENGTH = 1000
NOTE_SEPARATOR = " · "
IDS_IN_THE_LOG = 20


def set_rules(*, study: Study, rules: Rules, user: User | None) -> None:
    """Store the rules and apply them to everyone who has finished."""
    screened = load_screened(study, responses.finished(study))
    for rule in rules.answers:
        check_subgroup(rule, screened.fieldwork.dataset.questionnaire)
    changes = _changes(screened, rules)
    with transaction.atomic():
        lock_study(study)
        if (before := rules_of(study)) == rules:
            return
        if study.rules_locked_at:
            raise InputError(_("The rules are locked, so they cannot change."))
        study.exclusion_rules = rules.model_dump(mode="json")
        study.save(update_fields=["exclusion_rules"])
        _store_inclusion(study, changes)
        _judge_decisions_again(study, screened, before, rules)
        # Even if the same people are excluded, the reasons in the participant flow may differ.
        mark_changed(study.pk)
        audit.record(study=study, user=user, action="rules", detail=rules_for_the_log(study, rules))
    study.refresh_from_db()


def apply_rules(*, study: Study, screened: Screened | None = None) -> None:
    """Apply the stored rules to people who finished after the rules were set.

    A study that never set any has only the designed checks, which apply as each person finishes.
    """
    if screened is None:
        finish_judging(study)
    if not study.exclusion_rules or not (screened or job_state(kinds.ASSESS, study).stale):
        return
    rules = rules_of(study)
    changes = _changes(screened or load_screened(study, responses.finished(study)), rules)
    if changes[True] or changes[False]:
        with transaction.atomic():
            lock_study(current := copy(study))
            if rules_of(current) == rules and _store_inclusion(study, changes):
                mark_changed(study.pk)
        if screened is None:
            study.refresh_from_db(fields=["revision"])


@transaction.atomic
def set_rules_lock(*, study: Study, locked: bool, user: User | None) -> None:
    """Lock or unlock the rules, before collection only: a lock proves that they came first."""
    lock_study(study)
    if bool(study.rules_locked_at) == locked:
        return
    if collection_has_begun(study):
        raise InputError(_("Rules can be locked or unlocked only before the first person starts."))
    study.rules_locked_at = timezone.now() if locked else None
    study.save(update_fields=["rules_locked_at"])
    detail = f"locked: {rules_for_the_log(study, rules_of(study))}" if locked else "unlocked"
    audit.record(study=study, user=user, action="rules", detail=detail)


def collection_has_begun(study: Study) -> bool:
    return responses.counted(study).exclude(source=Response.Source.SIMULATED).exists()


def review(
    *,
    study: Study,
    response_ids: Iterable[int],
    decision: Response.Review,
    note: str = "",
    replacing: str = "",
    user: User | None,
) -> int:
    """Include or exclude people who finished, or hand them back to the rules. Returns how many.

    `note` is added to each person's note, unless that is `replacing`, which its author saw.
    """
    if len(note) > MAX_NOTE_LENGTH or "\0" in note:
        raise InputError(_("A note is plain text of up to %d characters.") % MAX_NOTE_LENGTH)
    ids = sorted(set(response_ids))
    study.refresh_from_db(fields=["exclusion_rules"])
    rules = rules_of(study)
    if decision == Response.Review.NONE:
        let_in, against = _allowed_by_rules(study, ids), set()
    elif decision == Response.Review.INCLUDE:
        let_in, against = set(ids), set(ids) - _allowed_by_rules(study, ids)
    else:
        let_in, against = set(), _allowed_by_rules(study, _unflagged(study, ids))
    noted = _with_note(note, replacing)
    with transaction.atomic():
        lock_study(study)
        if rules_of(study) != rules:
            raise InputError(_("The exclusion rules have just changed. Please decide again."))
        reviewed, moved = 0, _mark_decisions(study, ids, decision, against)
        for included in (True, False):
            for people in _batches(study, [pk for pk in ids if (pk in let_in) == included]):
                moved += people.filter(included=not included).count()
                reviewed += people.update(review=decision, review_note=noted, included=included)
        if reviewed < len(ids):
            raise InputError(_("Some of these people are not among those who finished this study."))
        if analyses_both(study):
            raise InputError(_("Real and simulated people cannot be analysed together."))
        if moved:
            mark_changed(study.pk)
        if ids:
            named = ", ".join(map(str, ids[:IDS_IN_THE_LOG])) + ", …" * (len(ids) > IDS_IN_THE_LOG)
            detail = f"{decision or 'undo'}, {len(ids)} in all: responses {named}"
            audit.record(study=study, user=user, action="review", detail=detail)
    return reviewed


def _mark_decisions(
    study: Study, ids: list[int], decision: Response.Review, against: set[int]
) -> int:
    """Record who is `against` the rules, and return how many gain or lose that mark.

    Flags move as people arrive, so a decision that is only repeated keeps its first judgement.
    """
    changed = 0
    for is_against in (True, False):
        for people in _batches(study, [pk for pk in ids if (pk in against) == is_against]):
            newly = people.exclude(review=decision)
            changed += (newly.exclude if is_against else newly.filter)(against_rules=True).count()
            newly.update(against_rules=is_against if decision else None)
    return changed


def _judge_decisions_again(study: Study, screened: Screened, before: Rules, rules: Rules) -> None:
    """A rule that is set for a while, and then taken back, justifies no decision."""
    breaking, flagged = screened.breaking(rules), screened.any_of(screened.flags)
    against = np.where(screened.review == Response.Review.INCLUDE, breaking, ~breaking & ~flagged)
    affected = (screened.review != Response.Review.NONE) & (breaking != screened.breaking(before))
    for is_against in (True, False):
        for people in _batches(study, screened.ids[affected & (against == is_against)].tolist()):
            people.filter(against_rules__isnull=False).update(against_rules=is_against)


def _unflagged(study: Study, ids: list[int]) -> list[int]:
    """As the review queue shows them, or will once a worker has assessed them."""
    batches = (people.values_list("id", "assessment__flagged") for people in _batches(study, ids))
    flagged = dict(chain.from_iterable(batches))
    if None in flagged.values():
        screened = load_screened(study, responses.finished(study))
        fresh = set(screened.ids[screened.any_of(screened.flags)].tolist())
        flagged |= {pk: pk in fresh for pk, stored in flagged.items() if stored is None}
    return [pk for pk, is_flagged in flagged.items() if not is_flagged]


def _with_note(note: str, replacing: str) -> Case:
    added = Concat("review_note", Value(note and NOTE_SEPARATOR + note), output_field=TextField())
    is_the_latest = Q(review_note=note) | Q(review_note__endswith=NOTE_SEPARATOR + note)
    return Case(
        When(review_note__in=["", replacing], then=Value(note)),
        When(is_the_latest, then="review_note"),
        default=added,
        output_field=TextField(),
    )


def _allowed_by_rules(study: Study, ids: list[int]) -> set[int]:
    rules = rules_of(study)
    if ids and rules.need_screening:
        screened = load_screened(study, responses.finished(study))
        return set(screened.ids[~screened.breaking(rules)].tolist()).intersection(ids)
    return {
        pk
        for people in _batches(study, ids)
        for pk, checks in people.values_list("id", "checks")
        if rules.allow_slips(sum(not check["passed"] for check in checks))
    }


def _changes(screened: Screened, rules: Rules) -> dict[bool, list[int]]:
    """The ids of those to include, and of those to exclude."""
    wanted = screened.included_under(rules)
    moving = wanted != screened.included
    return {value: screened.ids[moving & (wanted == value)].tolist() for value in (True, False)}


def _store_inclusion(study: Study, changes: dict[bool, list[int]]) -> int:
    # A reviewer may have decided since these were worked out.
    return sum(
        people.filter(review=Response.Review.NONE, included=not included).update(included=included)
        for included, ids in changes.items()
        for people in _batches(study, ids)
    )


def _batches(study: Study, ids: list[int]) -> Iterator[QuerySet[Response]]:
    for start in range(0, len(ids), IDS_PER_QUERY):
        yield responses.finished(study).filter(pk__in=ids[start : start + IDS_PER_QUERY])


def rules_for_the_log(study: Study, rules: Rules) -> str:
    return "; ".join(rules_in_words(study, rules).values()) or "none"
