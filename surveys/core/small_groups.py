"""Keeping groups of fewer than `floor` people out of sight. A floor of 0 hides nothing.

A hidden count could be had from the total, so enough is always hidden to make up `floor` people.
"""

from collections.abc import Sequence

# No figure about answers that a participant or a viewer sees describes fewer people than this.
SMALLEST_GROUP = 10


def rare_columns(table: Sequence[Sequence[int]], floor: int) -> set[int]:
    """The columns to pool or hide, so that every cell left in a row with people has `floor`.

    >>> rare_columns([[40, 12, 3, 15]], 10), rare_columns([[40, 12], [10, 30]], 10)
    ({1, 2}, set())
    """
    rows = [row for row in table if any(row)] or table
    least = [min(column) for column in zip(*rows, strict=True)]
    rare: set[int] = set()
    for column in sorted(range(len(least)), key=least.__getitem__):
        is_enough = not rare or all(sum(row[at] for at in rare) >= floor for row in rows)
        if least[column] >= floor and is_enough:
            break
        rare.add(column)
    return rare


def blanked(counts: Sequence[int], floor: int) -> list[int | None]:
    """
    >>> blanked([40, 12, 3, 15], 10)
    [40, None, None, 15]
    """
    rare = rare_columns([counts], floor)
    return [None if at in rare else count for at, count in enumerate(counts)]


def pooled(
    names: Sequence[str], table: Sequence[Sequence[int]], floor: int, pool_name: str
) -> tuple[list[str], list[list[int]]]:
    """The rare columns become one, at the end. If all are rare, no column is left.

    >>> pooled("abcd", [[40, 12, 3, 15]], 10, "other")
    (['a', 'd', 'other'], [[40, 15, 15]])
    """
    rare = rare_columns(table, floor)
    groups = [(name, {at}) for at, name in enumerate(names) if at not in rare]
    if groups and rare:
        groups.append((pool_name, rare))
    counts = [[sum(row[at] for at in columns) for _, columns in groups] for row in table]
    return [name for name, _ in groups], counts


def merged_bins(counts: Sequence[int], floor: int) -> list[range]:
    """Runs of neighbouring bins of a histogram, each with `floor` people. None if it has fewer.

    >>> merged_bins([0, 4, 9, 30, 12, 1], 10)
    [range(0, 3), range(3, 4), range(4, 6)]
    """
    runs, start = [], 0
    for stop in range(1, len(counts) + 1):
        if sum(counts[start:stop]) >= floor:
            runs.append(range(start, stop))
            start = stop
    if runs:
        runs[-1] = range(runs[-1].start, len(counts))
    return runs
