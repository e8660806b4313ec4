"""What an import needs to know about the study that it adds to."""

from dataclasses import dataclass

import numpy as np

from surveys.core.dataset import comparable, unpack_answers, without_missing_codes
from surveys.core.errors import Advice, InputError
from surveys.core.importing import overlap
from surveys.core.importing.conversion import Batch
from surveys.core.importing.design import Destination
from surveys.core.importing.overlap import NEW, SAME_PERSON_AGREEMENT, Fingerprint
from surveys.core.importing.people import loosely
from surveys.core.importing.plan import Plan
from surveys.core.questionnaire import pool
from surveys.core.tables.columns import list_names
from surveys.models import Response, Study, WithdrawnId
from surveys.studies import responses
from surveys.studies.queries import current_scoring, current_version, published_versions


@dataclass(frozen=True)
class Returning:
    """The rows of a batch whose people the study already has."""

    known: np.ndarray
    # Rows whose answers are not the stored ones.
    changed: np.ndarray
    # By row: the imported response that was partial, and is complete in this file.
    finished: dict[int, int]
    # How many of the known rows belong to people who were erased.
    erased: int = 0


def import_destination(study: Study | None, title: str = "") -> Destination:
    if study is None:
        return Destination(title)
    if study.has_simulated:
        raise InputError(
            f"{study.slug!r} has simulated respondents, so real ones cannot join it. "
            "Import into a new study."
        )
    version = current_version(study) or study.versions.get()
    imported = study.imported_files.filter(created_study=True).exists()
    fielded = not imported or study.state != Study.State.CLOSED
    published = pool([each.questionnaire for each in published_versions(study) or [version]])
    return Destination(
        study.name,
        version.questionnaire.with_scoring(current_scoring(study)),
        fielded,
        {question.key: question for question in published.questions},
        remembered_missing(study),
        is_draft=version.published_at is None,
    )


def remembered_missing(study: Study) -> dict[str, set[str]]:
    """By question key: the values that earlier imports were told mean "no answer"."""
    remembered: dict[str, set[str]] = {}
    for missing in study.imported_files.values_list("missing", flat=True):
        for key, values in missing.items():
            remembered.setdefault(key, set()).update(values)
    return remembered


def returning_people(study: Study | None, batch: Batch, plan: Plan) -> Returning:
    if plan.all_new and plan.skip_matching:
        raise InputError("Matching rows are either new people or the same ones. Choose one.")
    known, changed = np.zeros((2, len(batch)), dtype=bool)
    if study is None:
        return Returning(known, changed, {})
    identities = dict(responses.identities(study).values_list("external_id", "response_id"))
    matches = _by_id(batch.ids, identities) if batch.ids else np.full(len(batch), NEW)
    by_id = matches != NEW
    erased = _were_erased(study, batch.ids) & ~by_id if batch.ids else known.copy()
    known |= by_id | erased
    certain = known.copy()
    if not plan.all_new:
        files = study.imported_files.values_list("fingerprint", flat=True)
        earlier = [Fingerprint(**file) for file in files]
        certain |= overlap.in_earlier_files(batch, earlier, small_too=False)
        known |= certain | overlap.in_earlier_files(batch, earlier, small_too=True)
    has_id = np.array([bool(each) for each in batch.ids] or [False] * len(batch))
    alike = np.ones(len(batch))
    for version in published_versions(study):
        people = responses.with_answers(study).filter(version=version).order_by("id")
        stored = list(people.values_list("id", "answers"))
        positions = version.questionnaire.positions
        keys = [key for key in batch.keys if key in positions]
        ids = np.array([person[0] for person in stored], dtype=np.int64)
        codes, numbers = unpack_answers(version.questionnaire, [bytes(one[1]) for one in stored])
        codes = without_missing_codes(codes, version.questionnaire.questions)
        codes = comparable(version.questionnaire, codes, numbers, keys)
        rows = batch.answers_to(keys)
        if not plan.all_new:
            # Two different IDs are two people, whatever they answered.
            nameless = ~np.isin(ids, list(identities.values()))
            for mine, theirs in ((has_id, nameless), (~has_id, np.ones(len(ids), dtype=bool))):
                _match_by_answers(matches, known, rows, mine, codes[theirs], ids[theirs])
        here = np.flatnonzero(np.isin(matches, ids))
        before = codes[np.searchsorted(ids, matches[here])]
        changed[here] = (rows[here] != before).any(axis=1)
        alike[here] = overlap.agreement(rows[here], before)
    _refuse_reused_ids(batch, by_id, alike < SAME_PERSON_AGREEMENT)
    if not plan.skip_matching:
        _refuse_guess(batch, known & ~certain)
    partial = study.responses.filter(
        source=Response.Source.IMPORTED, status=Response.Status.PARTIAL
    )
    finished = np.isin(matches, list(partial.values_list("id", flat=True)))
    finished &= (batch.statuses == Response.Status.COMPLETE) & (alike >= SAME_PERSON_AGREEMENT)
    rows_finished = {row: int(matches[row]) for row in np.flatnonzero(finished).tolist()}
    return Returning(known, changed & ~finished, rows_finished, int(erased.sum()))


def _were_erased(study: Study, ids: list[str]) -> np.ndarray:
    digests = set(study.withdrawn_ids.values_list("digest", flat=True))
    if not digests:
        return np.zeros(len(ids), dtype=bool)
    return np.array([WithdrawnId.digest_of(study, each) in digests for each in ids])


def _by_id(ids: list[str], identities: dict[str, int]) -> np.ndarray:
    present = set(ids)
    loose = {loosely(each): pk for each, pk in identities.items() if each not in present}
    return np.array([identities.get(each) or loose.pop(loosely(each), NEW) for each in ids])


def _match_by_answers(
    matches: np.ndarray,
    known: np.ndarray,
    rows: np.ndarray,
    among: np.ndarray,
    stored: np.ndarray,
    ids: np.ndarray,
) -> None:
    """Fill in `matches` and `known`. Known rows go first: each stored person counts once."""
    for pair, chosen in ((overlap.pair_equal, known.copy()), (overlap.same_people, ~known)):
        open_rows = np.flatnonzero(among & chosen & (matches == NEW))
        if len(open_rows):
            free = ~np.isin(ids, matches)
            places = pair(rows[open_rows], stored[free])
            matches[open_rows[places != NEW]] = ids[free][places[places != NEW]]
    known |= matches != NEW


def _refuse_guess(batch: Batch, guessed: np.ndarray) -> None:
    if guessed.any():
        raise InputError(
            f"Of {len(batch):,} rows, {guessed.sum():,} match the answers of people already in the "
            f"study (row {list_names(map(str, batch.rows[guessed]))}), and no ID tells whether "
            "they are the same people.",
            Advice("To leave those rows out and add the rest,", "skip-matching"),
            Advice("To add every row,", "all-new"),
        )


def _refuse_reused_ids(batch: Batch, by_id: np.ndarray, unlike: np.ndarray) -> None:
    """A second sample numbered from 1 again would otherwise be dropped as already there."""
    others = np.flatnonzero(by_id & unlike)
    if len(others) >= 3 and len(others) > by_id.sum() / 2:
        raise InputError(
            f"The IDs {list_names(batch.ids[row] for row in others)} are already in the study, "
            "with other answers.",
            Advice(
                "If these are different people, give them IDs of their own, "
                "or leave the ID column out and",
                "all-new",
            ),
        )
