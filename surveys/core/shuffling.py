"""What is shuffled in a questionnaire, as a tree: sections, their questions, and a group's rows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import groupby
from typing import Any

from surveys.core.question import Role
from surveys.core.questionnaire import MAX_QUESTIONS, Questionnaire
from surveys.core.sections import MAX_SECTIONS, Randomiser, Section

# Each level hashes other numbers, so that its order says nothing of another's.
ROW_SALT, NUMBER_SALT, ARM_SALT = MAX_QUESTIONS, 2 * MAX_QUESTIONS, 3 * MAX_QUESTIONS


def shuffle_key(seed: Any, position: Any) -> Any:
    """Hash a seed and a position; sorting positions by it shuffles them.

    Plain arithmetic, so that it takes ints or uint64 arrays and never changes with a library.
    Stored seeds depend on it.
    """
    mixed = (seed + (position + 1) * 0x9E3779B1) & 0xFFFFFFFF
    for multiplier in (0x7FEB352D, 0x846CA68B, 0x7FEB352D):
        mixed = ((mixed ^ (mixed >> 16)) * multiplier) & 0xFFFFFFFF
    return mixed ^ (mixed >> 16)


@dataclass(frozen=True, eq=False)
class Node:
    """A run of questions. A section's children are its blocks: a question or a whole group."""

    positions: range
    children: Sequence["Node"] = ()
    # For each child that changes places, by its index: what is hashed with the seed.
    salts: dict[int, int] = field(default_factory=dict)
    subset: int | None = None
    section: Section | None = None

    @cached_property
    def is_fixed(self) -> bool:
        return not self.salts and all(child.is_fixed for child in self.children)

    def arranged(self, seed: int | None) -> list[tuple["Node", bool]]:
        """The children in this seed's order, each with whether the subset holds it.

        Without a seed, all of them as they are listed.
        """
        arranged = [(child, True) for child in self.children]
        if seed is None:
            return arranged
        drawn = sorted(self.salts, key=lambda index: shuffle_key(seed, self.salts[index]))
        for rank, (slot, index) in enumerate(zip(self.salts, drawn, strict=True)):
            arranged[slot] = self.children[index], self.subset is None or rank < self.subset
        return arranged

    def order(self, seed: int | None) -> Sequence[int]:
        if self.is_fixed:
            return self.positions
        return [position for child, _ in self.arranged(seed) for position in child.order(seed)]

    def sections(self, seed: int | None = None) -> Iterator[tuple["Node", bool]]:
        """As `arranged`, down to the sections."""
        if self.section is not None:
            yield self, True
            return
        for child, drawn in self.arranged(seed):
            yield from ((node, drawn and kept) for node, kept in child.sections(seed))


@lru_cache(maxsize=1024)
def blocks_of(section: Node, seed: int | None) -> list[tuple[Sequence[int], bool]]:
    """As `arranged`, with each block as its positions in order. Every request asks for these."""
    return [(block.order(seed), kept) for block, kept in section.arranged(seed)]


def shuffle_tree(questionnaire: Questionnaire) -> Node:
    decided_on = _deciding_keys(questionnaire)
    nodes = {
        section.key: _section_node(questionnaire, section, positions, decided_on)
        for section, positions in questionnaire.section_runs
    }
    # Inner ones first. Each then stands in for its sections, under the key of the first.
    by_size = sorted(enumerate(questionnaire.randomisers), key=lambda one: len(one[1].sections))
    for number, randomiser in by_size:
        _gather(nodes, randomiser, ARM_SALT + number * MAX_SECTIONS)
    return _joined(list(nodes.values()))


def looks_at(questionnaire: Questionnaire, positions: range) -> set[str]:
    """The keys of the questions whose answers decide if and how these are shown."""
    questions = questionnaire.questions[positions.start : positions.stop]
    return {key for question in questions for key in questionnaire.depends_on[question.key]}


def _gather(nodes: dict[str, Node], randomiser: Randomiser, salt: int) -> None:
    arms = [_joined([nodes[key] for key in arm if key in nodes]) for arm in randomiser.arms]
    first, *others = randomiser.sections
    for key in others:
        nodes.pop(key, None)
    salts = {index: salt + index for index in range(len(arms))}
    nodes[first] = _joined(arms, salts=salts, subset=randomiser.subset)


def _joined(children: Sequence[Node], **fields: Any) -> Node:
    return Node(range(children[0].positions.start, children[-1].positions.stop), children, **fields)


def _section_node(
    questionnaire: Questionnaire, section: Section, positions: range, decided_on: set[str]
) -> Node:
    blocks = list(_blocks(questionnaire, positions))
    own_keys = {questionnaire.questions[position].key for position in positions}
    salts = {}
    for index, block in enumerate(blocks):
        rows = questionnaire.questions[block.positions.start : block.positions.stop]
        first = rows[0]
        is_shuffled_item = questionnaire.shuffle_items and first.role is Role.ITEM
        is_meant = is_shuffled_item or (section.shuffle and first.on_page)
        # A question and one that depends on it must keep their order.
        is_tied = not own_keys.isdisjoint(looks_at(questionnaire, block.positions)) or any(
            row.key in decided_on for row in rows
        )
        if is_meant and not is_tied and not (first.pinned and not first.group):
            salts[index] = block.positions.start
    return Node(positions, blocks, salts, section.subset, section)


def _deciding_keys(questionnaire: Questionnaire) -> set[str]:
    """Those that another question of the same section depends on."""
    return {
        key
        for question in questionnaire.questions
        for key in questionnaire.depends_on[question.key]
        if questionnaire.question(key).section == question.section
    }


def _blocks(questionnaire: Questionnaire, positions: range) -> Iterator[Node]:
    questions = questionnaire.questions
    starts = [position for position in positions if not questions[position].box_for]
    stops = [*starts[1:], positions.stop]
    rows = [Node(range(start, stop)) for start, stop in zip(starts, stops, strict=False)]
    for key, run in groupby(rows, lambda row: questions[row.positions.start].group):
        if not key:
            yield from run
            continue
        members = list(run)
        firsts = [questions[row.positions.start] for row in members]
        salts = {
            index: ROW_SALT + members[index].positions.start
            for index, row in enumerate(firsts)
            if questionnaire.groups_by_key[key].shuffle and not (row.pinned or row.exclusive)
        }
        yield _joined(members, salts=salts)
