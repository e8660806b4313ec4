"""What the models found, as a paper reports it."""

from analysis.classifiers.charts import mean_label
from analysis.classifiers.queries import (
    GRID_MODELS,
    Cell,
    classifier_grid,
    model_means,
    stale_models,
)
from analysis.core.evaluation import FOLDS
from analysis.core.inference.results import (
    NO_VALUE,
    Result,
    Table,
    bounded,
    listed,
    p_clause,
    p_value,
)
from analysis.core.model_names import LIVE, MODEL_NAMES
from analysis.core.prediction.verdicts import Standing
from analysis.fusion.queries import Stage, fusion_records
from analysis.models import Evaluation
from analysis.prediction.verdicts import (
    QuestionVerdict,
    headline,
    question_verdicts,
    strongest_first,
)
from surveys.core.labels import short_wording
from surveys.models import Study


def verdicts_result(study: Study) -> Result:
    verdicts = question_verdicts(study)
    if not (rows := [_row(one, one.live) for one in strongest_first(verdicts) if one.live]):
        return Result(obstacle="The live model has not been trained, so there are no verdicts.")
    found = headline(study, verdicts)
    outcomes = f"{found.predictable} of {found.questions} outcomes"
    sentence = f"Personality predicted {outcomes} beyond background and habits of answering."
    if found.may_be_habit:
        sentence = (
            f"The items predicted {outcomes} beyond background, but they cannot tell a trait from "
            "a habit of answering."
        )
    if found.strongest and (live := (best := found.strongest[0]).live):
        measure = "R²" if best.is_numeric else "skill"
        sentence += (
            f" The items added most for “{best.text}”: a held-out {measure} of "
            f"{bounded(live.skill_beyond, 3)}, corrected {p_clause(live.details['p_adjusted'])}"
            + " (exploratory)" * (best.standing is Standing.EXPLORATORY)
            + "."
        )
    note = (
        f"All figures are from {FOLDS}-fold cross-validation. Skill is the share of uncertainty "
        "that the model removes, and “Items add” is what they add to background and habits. The "
        "baseline is the accuracy of always guessing the commonest answer. "
        "p is corrected for the number of outcomes. No evidence is not proof of no link."
    )
    if found.has_numbers:
        note += " For a number or a scale, skill is the held-out R², and there is no accuracy."
    columns = ["Outcome", "Verdict", "n", "Items add", "Skill", "Accuracy", "Baseline", "p"]
    cautions = {
        "The study is still collecting answers, so the verdicts are provisional.": (
            found.provisional
        ),
        "The study has changed since the model was trained.": found.training.stale,
    }
    table = Table("Prediction of each outcome from the personality items", columns, rows, note)
    warnings = [caution for caution, applies in cautions.items() if applies]
    return Result(tables=[table], sentence=sentence, warnings=warnings)


def fusions_result(study: Study) -> Result:
    records = fusion_records(study)
    rows = [
        [
            record.question.text + " (exploratory)" * record.history.is_exploratory,
            listed((f"“{group.name}”" for group in record.after.groups), "; "),
            str(record.tried),
            *_accuracies(record.before),
            *_accuracies(record.after),
        ]
        for record in records
        if record.after
    ]
    if not rows:
        return Result(obstacle="No answer options were merged.")
    columns = ["Question", "Groups", "Tried", "Before", "Baseline", "After", "Baseline"]
    note = "Held-out accuracy. Merging raises it by itself, so each stage has its own baseline."
    tried = sum(record.tried for record in records)
    return Result(
        tables=[Table("Accuracy before and after merging options", columns, rows, note)],
        sentence=f"Merges of answer options: {tried} tried, {len(rows)} kept.",
    )


def classifiers_result(study: Study) -> Result:
    grid = classifier_grid(study)
    if not (scored := [row for row in grid if row.cells.keys() - {LIVE}]):
        return Result(obstacle="The eight classifiers have not been trained.")

    def row(name: str, cells: dict[str, Cell]) -> list[str]:
        baseline = next((cell.baseline for cell in cells.values()), None)
        shown = (
            bounded(cell.accuracy) if cell else NO_VALUE for cell in map(cells.get, GRID_MODELS)
        )
        return [name, bounded(baseline), *shown]

    means = model_means(scored)
    rows = [row(mean_label(grid), means)]
    rows += [row(short_wording(one.text, one.question.key), one.cells) for one in scored]
    columns = ["Question", "Baseline", *(str(MODEL_NAMES[model]) for model in GRID_MODELS)]
    sentence = "No question has been scored by every model yet."
    if accuracies := [cell.accuracy for cell in means.values()]:
        sentence = (
            f"The models’ mean held-out accuracy ranged from {bounded(min(accuracies))} to "
            f"{bounded(max(accuracies))}, against a baseline of {rows[0][1]}."
        )
    note = "The highest of the nine models’ scores is partly luck."
    stale = ["Some scores are missing, or from before the study last changed."]
    return Result(
        tables=[Table("Held-out accuracy of each model", columns, rows, note)],
        sentence=sentence,
        warnings=stale * bool(stale_models(study) - {LIVE}),
    )


def _row(verdict: QuestionVerdict, live: Evaluation) -> list[str]:
    standing = ", exploratory" * (verdict.standing is Standing.EXPLORATORY)
    return [
        verdict.text,
        ("Trait or habit" if verdict.may_be_habit else verdict.verdict.capitalize()) + standing,
        f"{live.n:,}",
        *(bounded(value, 3) for value in (live.skill_beyond, live.skill)),
        *map(bounded, (live.accuracy, live.baseline_accuracy)),
        NO_VALUE if live.skill is None else p_value(live.details["p_adjusted"]),
    ]


def _accuracies(stage: Stage) -> list[str]:
    live = stage.cells.get(LIVE)
    return [bounded(live.accuracy), bounded(live.baseline)] if live else [NO_VALUE] * 2
