"""Whether a question's options are grouped as planned. If not, its verdict is exploratory."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from analysis.core.prediction.targets import grouping_of
from analysis.models import Fusion
from analysis.prediction.data import groups_of
from surveys.models import Study


@dataclass(frozen=True)
class FusionHistory:
    versions: list[Fusion]  # of one question, oldest first
    has_simulated: bool

    @cached_property
    def plan(self) -> Fusion | None:
        """The version that set the planned groups. Without one, the original options are."""
        plan = None
        for version in self.versions:
            if version.basis == Fusion.Basis.WITHDRAWN:
                plan = None
            elif version.basis == Fusion.Basis.DECLARED or self.came_before_answers(version):
                plan = version
        return plan if plan and plan.groups else None

    @property
    def is_exploratory(self) -> bool:
        return bool(self.versions) and self.is_from_data(self.versions[-1])

    def is_from_data(self, version: Fusion) -> bool:
        return not self.came_before_answers(version) and not self.follows_plan(version)

    def follows_plan(self, version: Fusion) -> bool:
        """Names make no difference."""
        return saved_grouping(version) == saved_grouping(self.plan)

    def came_before_answers(self, version: Fusion) -> bool:
        """Simulated answers count only until they are removed."""
        is_rehearsal = version.basis == Fusion.Basis.SIMULATED and not self.has_simulated
        return is_rehearsal or version.basis == Fusion.Basis.BEFORE_ANSWERS


def saved_grouping(version: Fusion | None) -> str:
    return grouping_of(groups_of(version)) if version else ""


def fusion_histories(study: Study) -> dict[str, FusionHistory]:
    """By question key. A question that was never fused gets an empty one."""
    histories: dict[str, FusionHistory] = defaultdict(
        lambda: FusionHistory([], study.has_simulated)
    )
    for version in study.fusions.select_related("author"):
        histories[version.question_key].versions.append(version)
    return histories
