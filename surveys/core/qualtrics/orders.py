"""Qualtrics's randomization of a question's choices, or of a block's questions."""

from dataclasses import dataclass, field

from surveys.core.qualtrics.loose import Table, count, texts

SLOT = "{~Randomized~}"


@dataclass(frozen=True)
class Order:
    ids: list[str]
    moving: set[str] = field(default_factory=set)
    # How many of those that move are shown, if not all.
    subset: int | None = None
    # Whether some move among the subset, yet are always shown.
    is_mixed: bool = False


def all_shuffled(ids: list[str], subset: int = 0) -> Order:
    return Order(ids, set(ids), subset if 0 < subset < len(ids) else None)


def advanced_order(ids: list[str], given: Table) -> Order:
    """Some keep their places, others fill the slots between them, and some are not shown."""
    always, pool, unshown = (
        set(texts(given.get(name))) & set(ids)
        for name in ("RandomizeAll", "RandomSubSet", "Undisplayed")
    )
    moving = (always | pool) - unshown
    waiting = (one for one in ids if one in moving)
    slots = [next(waiting, "") if one == SLOT else one for one in texts(given.get("FixedOrder"))]
    ordered = [one for one in dict.fromkeys([*slots, *ids]) if one in ids and one not in unshown]
    drawn = count(given.get("TotalRandSubset"))
    if not 0 < drawn < len(pool):
        return Order(ordered, moving)
    return Order(ordered, moving, drawn + len(always), is_mixed=bool(always))
