"""What pages read about the classifiers: the questions x models table, and training's progress.

Everything comes from stored results and jobs. Only `stale_models` loads answers.
"""

from collections import defaultdict
from collections.abc import Container
from dataclasses import dataclass, replace
from statistics import fmean

from django.db.models import Max

from analysis.core.model_names import LIVE, PAPER_CLASSIFIER_NAMES
from analysis.jobs import kinds
from analysis.jobs.state import JobState, job_state
from analysis.models import Evaluation
from analysis.prediction.verdicts import question_verdicts
from surveys.core.question import Question
from surveys.models import Study

GRID_MODELS = (LIVE, *PAPER_CLASSIFIER_NAMES)

Stored = dict[tuple[str, str], dict[str, Evaluation]]


@dataclass(frozen=True)
class Cell:
    """One model's accuracy on one question, beside the baseline's."""

    accuracy: float
    baseline: float

    @property
    def gain(self) -> float:
        return self.accuracy - self.baseline


@dataclass(frozen=True)
class GridRow:
    """A question under its current grouping."""

    question: Question
    # With the wording of its group.
    text: str
    fused: bool
    people: int | None
    cells: dict[str, Cell]  # by model, for those that have a score
    too_few: bool

    @property
    def baseline(self) -> float | None:
        return next((cell.baseline for cell in self.cells.values()), None)

    def with_only(self, models: Container[str]) -> "GridRow":
        return replace(self, cells={name: c for name, c in self.cells.items() if name in models})


def stored_evaluations(study: Study, key: str | None = None) -> Stored:
    """By question and grouping, then by model. Their details are left unloaded."""
    rows = study.evaluations.defer("details")
    stored: Stored = defaultdict(dict)
    for row in rows if key is None else rows.filter(question_key=key):
        stored[row.question_key, row.grouping][row.model] = row
    return stored


def cells_of(evaluations: dict[str, Evaluation]) -> dict[str, Cell]:
    rows = (evaluations[model] for model in GRID_MODELS if model in evaluations)
    return {
        row.model: Cell(row.accuracy, row.baseline_accuracy)
        for row in rows
        if row.accuracy is not None and row.baseline_accuracy is not None
    }


def classifier_grid(study: Study) -> list[GridRow]:
    """A row per question with options, in the questionnaire's order."""
    stored, rows = stored_evaluations(study), []
    for each in question_verdicts(study):
        if each.is_numeric:
            continue
        evaluations = stored[each.question.key, each.grouping]
        cells = cells_of(evaluations)
        people = next((evaluations[model].n for model in GRID_MODELS if model in evaluations), None)
        too_few = bool(evaluations) and not cells
        rows.append(GridRow(each.question, each.text, bool(each.fusion), people, cells, too_few))
    return rows


def mean_cell(cells: list[Cell]) -> Cell | None:
    if not cells:
        return None
    return Cell(fmean(cell.accuracy for cell in cells), fmean(cell.baseline for cell in cells))


def comparable_rows(rows: list[GridRow]) -> list[GridRow]:
    """The questions with a score from every model that has any, as all do once training ends."""
    models = {model for row in rows for model in row.cells}
    return [row for row in rows if row.cells and row.cells.keys() == models]


def model_means(rows: list[GridRow]) -> dict[str, Cell]:
    """Each model's mean, over the same questions: the `comparable_rows`."""
    rows = comparable_rows(rows)
    means = {
        model: mean_cell([row.cells[model] for row in rows if model in row.cells])
        for model in GRID_MODELS
    }
    return {model: mean for model, mean in means.items() if mean}


def sorted_rows(rows: list[GridRow], column: str, measure: str, descending: bool) -> list[GridRow]:
    """By "question", "people", "baseline" or a model's `measure`. Blanks go last either way."""
    if column == "question":
        return sorted(rows, key=lambda row: row.text.casefold(), reverse=descending)

    def rank(row: GridRow) -> float:
        if column in GRID_MODELS:
            value = getattr(row.cells.get(column), measure, None)
        else:
            value = getattr(row, column)
        return float("inf") if value is None else -value if descending else value

    return sorted(rows, key=rank)


def approximations_used(study: Study, key: str | None = None) -> set[str]:
    """The large-sample approximations behind the stored results, of one question or of all."""
    rows = study.evaluations.filter(model__in=PAPER_CLASSIFIER_NAMES)
    rows = rows if key is None else rows.filter(question_key=key)
    used = rows.values_list("details__approximations", flat=True).distinct()
    return {name for names in used for name in names or ()}


def results_stamp(study: Study) -> str:
    """Changes whenever the stored results do, so that a page can ask whether it is out of date."""
    latest = study.runs.aggregate(latest=Max("finished_at"))["latest"]
    counts = f"{study.evaluations.count()}-{study.fusions.count()}"
    return f"{latest.timestamp() if latest else 0}-{counts}"


@dataclass(frozen=True)
class TrainingStatus:
    """The state of the live model's job, and of the eight classifiers' jobs."""

    live: JobState
    grid: JobState

    @property
    def is_active(self) -> bool:
        return self.live.is_active or self.grid.is_active

    @property
    def has_stopped(self) -> bool:
        return not self.is_active and (self.live.has_stopped or self.grid.has_stopped)


def training_status(study: Study) -> TrainingStatus:
    return TrainingStatus(job_state(kinds.TRAIN_LIVE, study), job_state(kinds.TRAIN_GRID, study))


def stale_models(study: Study) -> set[str]:
    """The models that need training. The classifiers count only if they have been trained before.

    The live model is much quicker, so it is often up to date while the classifiers are not.
    """
    status = training_status(study)
    stale = {LIVE} if status.live.stale else set()
    if status.grid.result and status.grid.stale:
        stale.update(PAPER_CLASSIFIER_NAMES)
    return stale
