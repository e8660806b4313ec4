"""A study's versions, scoring and fusions, kept between the results pages of its participants."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

from analysis.core.prediction.targets import Group
from analysis.jobs.debounce import ChangeLog
from analysis.prediction.data import current_merges
from surveys.core.dataset import Dataset
from surveys.core.questionnaire import Questionnaire
from surveys.core.scoring import Scoring
from surveys.models import Response, Study, Version
from surveys.studies.datasets import read_pooled
from surveys.studies.queries import current_scoring, pool_versions, published_versions


@dataclass(frozen=True)
class Design:
    # The published ones. Until there is one, the draft.
    versions: list[Version]
    scoring: Scoring
    merges: dict[str, list[Group]]

    @cached_property
    def questionnaire(self) -> Questionnaire:
        return pool_versions(self.versions, self.scoring)

    def answers_of(self, response: Response) -> Dataset:
        """As `load_dataset` reads them."""
        ids, stored = [response.pk], ([bytes(response.answers)], [bytes(response.not_shown)])
        return read_pooled(self.questionnaire, self.versions, ids, [response.version_id], *stored)


def read_design(study: Study) -> Design:
    versions = published_versions(study) or list(study.versions.all())
    return Design(versions, current_scoring(study), current_merges(study))


def design_as_of(study: Study, log: ChangeLog) -> Design:
    """Every change to a published study's design is logged, so it is read once for each `log`."""
    if study.state == Study.State.DRAFT:
        return read_design(study)
    return _kept_design(study, study.created_at, log)


@lru_cache(maxsize=32)
def _kept_design(study: Study, *state: object) -> Design:
    return read_design(study)
