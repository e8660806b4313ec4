"""How the training of the live model and the classifiers stands, for the panel that shows both."""

from dataclasses import dataclass

from analysis.jobs import kinds
from analysis.jobs.state import JobState, job_state
from surveys.models import Study


@dataclass(frozen=True)
class TrainingStatus:
    live: JobState
    grid: JobState

    @property
    def is_active(self) -> bool:
        return self.live.is_active or self.grid.is_active


def training_status(study: Study) -> TrainingStatus:
    return TrainingStatus(job_state(kinds.TRAIN_LIVE, study), job_state(kinds.TRAIN_GRID, study))
