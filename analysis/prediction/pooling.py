"""Fewer classes for a chart, where a question has more than anyone could read."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from django.utils.translation import gettext as _

from surveys.core.small_groups import rare_columns

MOST_CLASSES_CHARTED = 20
# Fewer still, since such a question's page also carries a long workbench.
POOLS = 10


@dataclass(frozen=True)
class Pools:
    names: list[str]
    members: np.ndarray  # (classes, pools): 1 where the class is in the pool

    def totals(self, by_class: Sequence[float] | np.ndarray) -> list[float]:
        return (np.asarray(by_class) @ self.members).tolist()

    def above_floor(self, counts: Sequence[Sequence[int]], floor: int) -> "Pools | None":
        """With the rare pools of a (groups, classes) table made one. None if all are rare."""
        rare = rare_columns((np.asarray(counts) @ self.members).tolist(), floor)
        if not rare:
            return self
        if not (kept := [at for at in range(len(self.names)) if at not in rare]):
            return None
        members = np.column_stack([self.members[:, kept], self.members[:, list(rare)].sum(axis=1)])
        return Pools([*(self.names[at] for at in kept), _("Other answers")], members)


def pools_of(names: Sequence[str], counts: Sequence[int], *, ordered: bool) -> Pools:
    """Ranges of neighbours where there is an order. Otherwise the commonest, and then the rest."""
    places = np.arange(len(names))
    if len(names) <= MOST_CLASSES_CHARTED:
        return Pools(list(names), np.eye(len(names), dtype=int))
    if ordered:
        # All but the last are equally wide, so that the distribution keeps its shape.
        width = -(-len(names) // POOLS)
        pool_of = places // width
        labels = [_range_name(names[start : start + width]) for start in places[::width]]
    else:
        commonest = np.argsort(-np.asarray(counts), kind="stable")[: POOLS - 1]
        pool_of = np.full(len(names), len(commonest))
        pool_of[commonest] = np.arange(len(commonest))
        labels = [names[place] for place in commonest]
        labels.append(_("The other %d answers") % (len(names) - len(commonest)))
    return Pools(labels, np.eye(len(labels), dtype=int)[pool_of])


def _range_name(names: Sequence[str]) -> str:
    if len(names) == 1:
        return names[0]
    return _("%(first)s to %(last)s") % {"first": names[0], "last": names[-1]}
