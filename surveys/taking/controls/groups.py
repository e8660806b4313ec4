"""The control for each kind of group."""

from surveys.core.sections import GroupKind
from surveys.taking.controls.base import GroupControl
from surveys.taking.controls.rows import Rows
from surveys.taking.controls.shares import Ranking, Sum
from surveys.taking.controls.ticks import Several

GROUP_CONTROLS: dict[GroupKind, GroupControl] = {
    GroupKind.ROWS: Rows(),
    GroupKind.SEVERAL: Several(),
    GroupKind.RANKING: Ranking(),
    GroupKind.SUM: Sum(),
}
