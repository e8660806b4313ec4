"""The study report: one HTML file that needs nothing else, and prints."""

from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.template.loader import render_to_string
from django.utils import timezone

from analysis.classifiers.charts import approximation_notes, mean_label, shaded
from analysis.classifiers.queries import (
    GRID_MODELS,
    approximations_used,
    classifier_grid,
    model_means,
    stale_models,
)
from analysis.core.evaluation import FOLDS
from analysis.core.grid.settings import FOREST_TREES, TOP_ITEMS
from analysis.core.inference.specification import Correlations, Sample, Specification
from analysis.core.model_names import LIVE, MODEL_NAMES
from analysis.core.prediction.overlap import Overlap
from analysis.core.prediction.targets import MIN_PEOPLE
from analysis.core.prediction.verdicts import ALPHA
from analysis.dashboard.charts import sample_figures
from analysis.dashboard.queries import summarise_sample
from analysis.exports.conduct import randomisation, rules_in_effect, versions_pooled
from analysis.exports.services import Download
from analysis.fusion.queries import fusion_records
from analysis.jobs import summaries
from analysis.prediction.background import background_names
from analysis.prediction.charts import strongest_links_chart
from analysis.prediction.outcomes import outcomes_of
from analysis.prediction.runs import latest_run
from analysis.prediction.verdicts import headline, question_verdicts, strongest_first
from analysis.quality.charts import flow_chart
from analysis.quality.comparison import compare_exclusions
from analysis.quality.exclusions import apply_rules
from analysis.quality.queries import participant_flow, summarise_quality
from analysis.quality.screening import rules_of
from analysis.scales.charts import alpha_chart, correlation_chart
from analysis.scales.queries import summarise_scales
from analysis.scales.small_groups import above_floor
from analysis.statistics.queries import result_of, saved_results, summary_of
from surveys.core.careless.answer_rules import PREFIX, answer_rules
from surveys.core.question import Role
from surveys.core.scores import MIN_ANSWERED_SHARE
from surveys.models import Study
from surveys.studies import audit
from surveys.studies.queries import pooled_questionnaire
from surveys.studies.scoring import rescoring_since_answers

STYLESHEETS = ("base", "research", "classifiers", "statistics", "report")


def export_report(*, study: Study, user: User | None = None, floor: int = 0) -> Download:
    apply_rules(study=study)
    content = render_report(study, floor).encode()
    audit.record(study=study, user=user, action="export", detail="report")
    return Download(f"{study.slug}-report.html", "text/html; charset=utf-8", iter([content]))


def report_summaries(study: Study, floor: int) -> list[summaries.Summarise]:
    """What is slow to work out for the whole report, in either format."""
    usual = (Specification(method=method) for method in (Sample(), Correlations()))
    return [
        *(summarise_sample, summarise_quality, summarise_scales),
        *(summary_of(asked, floor) for asked in usual),
        *(summary_of(one.asked, floor, one.planned) for one in study.analyses.all()),
    ]


def render_report(study: Study, floor: int = 0) -> str:
    folder = settings.ASSETS_DIR / "static" / "css"
    styles = "".join((folder / f"{name}.css").read_text(encoding="utf-8") for name in STYLESHEETS)
    context = report_context(study, floor) | {"styles": styles}
    context["analyses"] = saved_results(study, floor)
    return render_to_string("exports/report/report.html", context)


def report_context(study: Study, floor: int) -> dict[str, Any]:
    context = {"study": study, "now": timezone.now()}
    return context | _people(study, floor) | _findings(study) | _classifiers(study) | _design(study)


def _people(study: Study, floor: int) -> dict[str, Any]:
    sample = summaries.current(study, summarise_sample)
    quality = summaries.current(study, summarise_quality)
    scales = above_floor(summaries.current(study, summarise_scales), floor)
    flow = participant_flow(study, quality, floor)
    return {
        "counts": sample["counts"],
        "period": sample["period"],
        "described": result_of(study, Specification(method=Sample()), floor),
        "sample_figures": sample_figures(sample, floor),
        "flow": flow,
        "flow_figure": flow_chart(flow),
        "comparison": compare_exclusions(study, quality, floor),
        "scales": scales["scales"],
        "scale_figures": list(
            filter(None, [alpha_chart(scales["scales"]), correlation_chart(scales)])
        ),
    }


def _findings(study: Study) -> dict[str, Any]:
    verdicts, fusions = question_verdicts(study), fusion_records(study)
    return {
        "headline": headline(study, verdicts),
        "verdicts": strongest_first([each for each in verdicts if each.live]),
        "links_figure": strongest_links_chart(verdicts),
        "fusions": [record for record in fusions if record.after],
        "groupings_tried": sum(record.tried for record in fusions),
    }


def _classifiers(study: Study) -> dict[str, Any]:
    is_stale = bool(stale_models(study) - {LIVE})
    grid = classifier_grid(study)
    rows = [row for row in grid if row.cells.keys() - {LIVE}]
    means = model_means(rows)
    return {
        "model_names": [MODEL_NAMES[model] for model in GRID_MODELS],
        "grid_rows": [(row, shaded(row.cells)) for row in rows],
        "grid_is_stale": is_stale,
        "mean_label": mean_label(grid),
        "grid_means": shaded(means),
        "mean_baseline": next((mean.baseline for mean in means.values()), None),
        "approximations": approximation_notes(approximations_used(study)),
    }


def _design(study: Study) -> dict[str, Any]:
    questionnaire = pooled_questionnaire(study)
    overlap, outcomes = Overlap(questionnaire.with_role(Role.ITEM)), outcomes_of(questionnaire)
    return {
        "questionnaire": questionnaire,
        "asked": {role.value: len(questionnaire.with_role(role)) for role in Role},
        "outcomes": len(outcomes),
        "background": background_names(questionnaire),
        "has_overlap": any(overlap.of(*one.asked) for one in outcomes),
        "randomised": randomisation(study),
        "versions": versions_pooled(study),
        "rules": rules_in_effect(study, questionnaire),
        "answer_rules": [
            words.removeprefix(PREFIX) for words in answer_rules(rules_of(study), questionnaire)
        ],
        "rescoring": rescoring_since_answers(study, questionnaire.positions),
        "has_sums": any(scale.method == "sum" for scale in questionnaire.scales),
        "run": latest_run(study),
        "method": {
            "folds": FOLDS,
            "alpha": ALPHA,
            "min_people": MIN_PEOPLE,
            "answered_share": MIN_ANSWERED_SHARE,
            "top_items": TOP_ITEMS,
            "trees": FOREST_TREES,
        },
    }
