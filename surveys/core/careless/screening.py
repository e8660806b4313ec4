"""Computing every careless-response index, and counting failed checks, for a whole sample."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from surveys.core.careless import consistency, patterns, score
from surveys.core.careless.catalogue import COLUMNS
from surveys.core.careless.speed import pace
from surveys.core.checks import judge
from surveys.core.codes import MAX_CODE, UNANSWERED
from surveys.core.covariances import in_blocks, pairwise_moments
from surveys.core.dataset import Dataset, comparable
from surveys.core.kinds import Kind
from surveys.core.question import TICKED, Question, Role
from surveys.core.questionnaire import Questionnaire, scored
from surveys.core.scores import facets, reverse_key

PAIR_CUTOFF = 0.3
MOST_PAIRS = 30
MIN_ANSWERS_TO_SCORE = 5

Indices = dict[str, np.ndarray]


@dataclass(frozen=True)
class Fieldwork:
    """Answers and how they were given. Every array has a row per person."""

    dataset: Dataset
    finished: np.ndarray
    page_seconds: np.ndarray  # (people, pages), NaN without a time
    elapsed_seconds: np.ndarray  # from start to finish, for those without page times
    order_seeds: np.ndarray
    shuffled: np.ndarray  # whether the seed decided the order that they saw
    version_ids: np.ndarray
    versions: Mapping[int, Questionnaire]

    @classmethod
    def of(cls, dataset: Dataset, page_seconds: np.ndarray | None = None) -> "Fieldwork":
        """People who all finished one questionnaire, in its written order."""
        zeros = np.zeros(len(dataset), dtype=int)
        return cls(
            dataset,
            finished=zeros == 0,
            page_seconds=np.empty((len(dataset), 0)) if page_seconds is None else page_seconds,
            elapsed_seconds=np.full(len(dataset), np.nan),
            order_seeds=zeros,
            shuffled=zeros != 0,
            version_ids=zeros,
            versions={0: dataset.questionnaire},
        )

    @cached_property
    def has_page_times(self) -> np.ndarray:
        return ~np.isnan(self.page_seconds).all(axis=1)

    @cached_property
    def total_seconds(self) -> np.ndarray:
        on_pages = np.nansum(self.page_seconds, axis=1)
        return np.where(self.has_page_times, on_pages, self.elapsed_seconds)

    def by_version(self) -> Iterator[tuple[int, Questionnaire, np.ndarray]]:
        for version_id, version in self.versions.items():
            if len(rows := np.flatnonzero(self.version_ids == version_id)):
                yield version_id, version, rows


def screen(fieldwork: Fieldwork) -> Indices:
    """The catalogue's columns, with NaN for "not computable".

    Everyone who finished is in the reference sample, whether analysed or not. Otherwise each
    exclusion would shift the reference and exclude someone else.
    """
    # Column-major order, because everything below reads the answers column by column.
    pooled = fieldwork.dataset
    dataset = replace(pooled, codes=np.asfortranarray(pooled.codes))
    found = {name: np.full(len(dataset), np.nan) for name in COLUMNS}
    for _, version, rows in fieldwork.by_version():
        people = dataset if len(rows) == len(dataset) else dataset.take(rows)
        for name, values in _within_version(fieldwork, people, version, rows).items():
            found[name][rows] = values
    found |= _across_items(dataset, fieldwork.finished)
    found["duplicates"], found["earlier_duplicates"] = patterns.duplicates(
        _telling_answers(pooled), fieldwork.finished
    )
    found["repetition"] = score.repetition(
        found["same_as_last"], found["same_as_cycle"], fieldwork.finished
    )
    found["careless_score"] = score.careless_score(
        found["misfit"], found["haste"], found["repetition"]
    )
    return found


def _telling_answers(people: Dataset) -> np.ndarray:
    """What is analysed, without the boxes left unticked, which many people have in common."""
    asked = people.questionnaire
    analysed = [one for one in asked.questions if one.role in (Role.ITEM, Role.QUESTION)]
    answers = comparable(asked, people.codes, people.numbers, [one.key for one in analysed])
    ticks = [place for place, one in enumerate(analysed) if one.kind is Kind.TICK]
    answers[:, ticks] *= answers[:, ticks] == TICKED
    return answers


def _count_answers(people: Dataset) -> np.ndarray:
    """Those that took a click or a number: no assignment, and no box that was left unticked."""
    given = people.codes != UNANSWERED
    for position, question in enumerate(people.questionnaire.questions):
        if question.kind is Kind.TICK:
            given[:, position] = people.codes[:, position] == TICKED
        elif not question.on_page:
            given[:, position] = False
    return np.asarray(given.sum(axis=1, dtype=np.uint16))


def _within_version(
    fieldwork: Fieldwork, people: Dataset, version: Questionnaire, rows: np.ndarray
) -> Indices:
    """What depends on the order, checks and pages that a person was shown."""
    seeds, shuffled = fieldwork.order_seeds[rows], fieldwork.shuffled[rows]
    shown = patterns.answers_as_shown(people, version, seeds, shuffled)
    found = _timing(fieldwork, rows)
    found["longstring"], found["mean_run"] = patterns.run_lengths(shown)
    found["same_as_last"], found["same_as_cycle"] = patterns.repeat_shares(shown)
    found["items_answered"] = (shown != 0).sum(axis=1, dtype=np.uint16)
    offered = people.count_shown(version.with_role(Role.ITEM))
    found["answered_share"] = found["items_answered"] / np.where(offered, offered, np.nan)
    answers = _count_answers(people)
    found["seconds_per_answer"] = found["total_seconds"] / np.where(answers, answers, np.nan)
    asked, failed = count_checks(people, version.with_role(Role.ATTENTION))
    found["attention_failed"] = np.where(asked, failed, np.nan)
    read = scored(version.with_scoring(people.questionnaire.scoring))
    repeated, changed = count_checks(people, read.with_role(Role.REPEAT))
    found["repeat_agreement"] = 1 - changed / np.where(repeated, repeated, np.nan)
    found["failed_checks"] = np.where(asked + repeated, failed + changed, np.nan)
    return found


def _timing(fieldwork: Fieldwork, rows: np.ndarray) -> Indices:
    total, has_pages = fieldwork.total_seconds[rows], fieldwork.has_page_times[rows]
    # A total is one long page, to be compared with everyone's total.
    paced = pace(total[:, None], fieldwork.finished[rows])
    found = {"total_seconds": total, "speed": paced.speed, "haste": paced.haste}
    if has_pages.any():
        paced = pace(fieldwork.page_seconds[rows], fieldwork.finished[rows])
        found["speed"][has_pages] = paced.speed[has_pages]
        found["haste"][has_pages] = paced.haste[has_pages]
        found["fastest_page"] = paced.fastest_page
    return found


def _across_items(dataset: Dataset, finished: np.ndarray) -> Indices:
    """What depends on the items' content, with versions pooled."""
    items = dataset.questionnaire.with_role(Role.ITEM)
    if not items or not len(dataset):
        return {}
    points = dataset.points(items)
    people = int(finished.sum())
    moments = pairwise_moments(points if finished.all() else points[finished])
    distribution = consistency.ItemDistribution(moments, people)
    synonyms = consistency.strongest_pairs(moments, PAIR_CUTOFF, MOST_PAIRS)
    antonyms = consistency.strongest_pairs(moments, -PAIR_CUTOFF, MOST_PAIRS)
    column_of = {item.key: column for column, item in enumerate(items)}
    scales = [
        (scale, dataset.questionnaire.items_of(scale))
        for scale in facets(dataset.questionnaire.predictor_scales)
    ]
    lows = np.array([min(item.points.values(), default=0) for item in items])
    lengths = np.array([max(item.points.values(), default=0) for item in items]) - lows
    lengths[lengths == 0] = 1
    mixed_scales = np.ptp(lows) > 0 or np.ptp(lengths) > 0

    def measure(block: np.ndarray) -> Indices:
        found = {"irv": consistency.irv(block), "answered": (~np.isnan(block)).sum(axis=1)}
        found["mahalanobis"], found["shrunk"], predicted = distribution.compare(block)
        found["spread"] = found["irv"] / lengths[0]
        answers = block
        if mixed_scales:
            answers, predicted = (block - lows) / lengths, (predicted - lows) / lengths
            found["spread"] = consistency.irv(answers)
        found["predictability"] = consistency.row_correlation(answers, predicted)
        found["person_total"] = consistency.person_total(block, moments)
        found["synonyms"] = consistency.pair_consistency(block, synonyms)
        found["antonyms"] = consistency.pair_consistency(block, antonyms)
        if scales:
            keyed = [
                reverse_key(block[:, [column_of[item.key] for item in members]], members, scale)
                for scale, members in scales
            ]
            found["even_odd"] = consistency.even_odd(keyed)
        return found

    blocks = [measure(block) for block in in_blocks(points)]
    found = {name: np.concatenate([block[name] for block in blocks]) for name in blocks[0]}
    answered, spread, shrunk, predictability = map(
        found.pop, ("answered", "spread", "shrunk", "predictability")
    )
    if people < score.MIN_PEOPLE:
        return {name: found[name] for name in ("irv", "even_odd") if name in found}
    # Filling in the mean would put someone who answered little right at the centre.
    enough = answered >= max(np.median(answered[finished]) / 2, 1)
    found["mahalanobis"][~enough] = np.nan
    scored = np.where(enough & (answered >= MIN_ANSWERS_TO_SCORE), answered, np.nan)
    found["misfit"] = score.misfit(shrunk / scored, spread, predictability, finished)
    return found


def count_checks(dataset: Dataset, checks: Sequence[Question]) -> tuple[np.ndarray, np.ndarray]:
    """How many of these attention or repeated items each person answered, and failed."""
    answered, failed = np.zeros((2, len(dataset)))
    for question in checks:
        # Each possible answer is judged once, by the function that judges a finished survey.
        outcomes = np.zeros((MAX_CODE + 1, MAX_CODE + 1), dtype=np.int8)
        for first in question.labels if question.repeats else [UNANSWERED]:
            for code in question.labels:
                if check := judge(question, code, first):
                    outcomes[first, code] = 1 if check.passed else -1
        firsts = dataset.column(question.repeats) if question.repeats else UNANSWERED
        outcome = outcomes[firsts, dataset.column(question.key)]
        answered += outcome != 0
        failed += outcome < 0
    return answered, failed
