"""Tables of what each person was shown, and in which order."""

from collections.abc import Callable, Iterator, Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from analysis.exports.answers import FIXED_COLUMNS
from analysis.exports.people import Columns, Slice, per_response, was_shown
from analysis.exports.table import Choices, Table, unique_names
from surveys.core.dataset import unpack_flags
from surveys.core.kinds import Kind
from surveys.core.orders import option_orders, shown_places
from surveys.core.paging import shuffled_positions
from surveys.core.question import Question
from surveys.core.questionnaire import Questionnaire
from surveys.models import Response, Study
from surveys.studies.queries import pooled_questionnaire, published_versions

NEVER = np.iinfo(np.int32).max


class Takers(NamedTuple):
    """People who took one version."""

    version: Questionnaire
    not_shown: list[bytes]
    seeds: np.ndarray
    # (people, questions): what stood on their pages.
    seen: np.ndarray

    def places(self) -> np.ndarray:
        return np.where(self.seen, shown_places(self.version, self.seeds), NEVER)


def shown_table(study: Study, choices: Choices) -> Table:
    """Tells a question that was skipped from one that was never put."""
    keys = [question.key for question in _on_pages(study)]
    names = unique_names(keys, FIXED_COLUMNS)

    def shown(part: Slice) -> Columns:
        return {name: was_shown(part, key) for name, key in zip(names, keys, strict=True)}

    described = ["source", "version"]
    return Table("shown", per_response(study, choices, shown, described, ("key", "shown")))


def order_table(study: Study, choices: Choices) -> Table:
    """Where each question came for each person, counted from 1."""

    def places(takers: Takers) -> Columns:
        return dict(zip(takers.version.positions, _ranks(takers.places()), strict=True))

    keys = [question.key for question in _on_pages(study)]
    return Table("order", _as_shown(study, choices, keys, places, "place", pa.int32()))


def section_order_table(study: Study, choices: Choices) -> Table:
    """Where each section came for each person, counted from 1."""

    def places(takers: Takers) -> Columns:
        if not takers.version.sections:
            return {}
        found, runs = takers.places(), takers.version.section_runs
        starts = [found[:, run.start : run.stop].min(axis=1, initial=NEVER) for _, run in runs]
        keys = (section.key for section, _ in runs)
        return dict(zip(keys, _ranks(np.column_stack(starts)), strict=True))

    asked = (one for one in pooled_questionnaire(study).questions if one.on_page and one.section)
    keys = list(dict.fromkeys(question.section for question in asked))
    return Table("section_order", _as_shown(study, choices, keys, places, "place", pa.int32()))


def option_order_table(study: Study, choices: Choices) -> Table:
    """Each question's codes from top to bottom, such as 3|1|2."""

    def spelled(takers: Takers, position: int, offered: np.ndarray) -> pa.Array:
        options = takers.version.questions[position].options
        order = option_orders(takers.version, position, takers.seeds)
        kept = np.take_along_axis(offered, order, axis=1)
        starts = np.concatenate([[0], kept.sum(axis=1).cumsum()])
        values = pa.array([one.value for one in options], pa.string()).take(order[kept])
        joined = pc.binary_join(pa.ListArray.from_arrays(starts, values), "|")
        return pc.if_else(takers.seen[:, position], joined, None)

    def orders(takers: Takers) -> Columns:
        return {
            takers.version.questions[at].key: spelled(takers, at, offered)
            for at, offered in _offered(takers).items()
        }

    keys = [question.key for question in _on_pages(study) if question.kind is Kind.CHOICE]
    return Table("option_order", _as_shown(study, choices, keys, orders, "order", pa.string()))


def _offered(takers: Takers) -> dict[int, np.ndarray]:
    """For each choice's position, (people, options) of what each person could choose."""
    version = takers.version
    offered = {
        at: np.tile([code not in one.blank_codes for code in one.labels], (len(takers.seeds), 1))
        for at, one in enumerate(version.questions)
        if one.kind is Kind.CHOICE
    }
    if version.option_flags:
        blank = bytes(version.flag_bytes)
        withheld = unpack_flags(version, (flags or blank for flags in takers.not_shown))
        for (at, code), bit in version.option_flags.items():
            if at in offered:
                offered[at][:, list(version.questions[at].labels).index(code)] &= ~withheld[:, bit]
    return offered


def _on_pages(study: Study) -> list[Question]:
    """A display counts only if it is shuffled, since nothing else records which one was seen."""
    versions = [version.questionnaire for version in published_versions(study)]
    moving = {one.questions[at].key for one in versions for at in shuffled_positions(one)}
    return [
        question
        for question in pooled_questionnaire(study).questions
        if question.on_page and (question.kind is not Kind.DISPLAY or question.key in moving)
    ]


def _ranks(places: np.ndarray) -> list[pa.Array]:
    """For each column of (people, things), its rank among those that a person saw."""
    ranks = places.argsort(axis=1).argsort(axis=1).astype(np.int32) + 1
    return [pa.array(rank, mask=own == NEVER) for rank, own in zip(ranks.T, places.T, strict=True)]


def _as_shown(
    study: Study,
    choices: Choices,
    keys: Sequence[str],
    describe: Callable[[Takers], Columns],
    value_name: str,
    kind: pa.DataType,
) -> Iterator[pa.Table]:
    """Cells are empty for imported people, because the order that they saw is unknown."""
    names = dict(zip(keys, unique_names(keys, FIXED_COLUMNS), strict=True))

    def measure(part: Slice) -> Columns:
        numbers, seeds = (np.array(part.fields[n]) for n in ("version__number", "order_seed"))
        saw_pages = np.array(part.fields["source"], dtype=object) != Response.Source.IMPORTED.value
        measured = {name: pa.nulls(len(seeds), kind) for name in names.values()}
        for version in published_versions(study):
            if (rows := saw_pages & (numbers == version.number)).any():
                seen = part.dataset.take(rows).shown_in(version.questionnaire.questions)
                seen &= np.array([one.on_page for one in version.questionnaire.questions])
                flags, mask = list(compress(part.fields["not_shown"], rows)), pa.array(rows)
                found = describe(Takers(version.questionnaire, flags, seeds[rows], seen))
                for key in names.keys() & found.keys():
                    name = names[key]
                    measured[name] = pc.replace_with_mask(measured[name], mask, found[key])
        return measured

    described, long_names = ["source", "version"], ("key", value_name)
    return per_response(study, choices, measure, described, long_names, "order_seed", "not_shown")
