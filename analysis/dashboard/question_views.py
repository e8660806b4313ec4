"""The list of verdicts, and the page of one question."""

from typing import Any

from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from analysis.classifiers.charts import approximation_notes
from analysis.classifiers.queries import TrainingStatus, training_status
from analysis.core.model_names import MODEL_NAMES
from analysis.core.prediction.overlap import Overlap
from analysis.core.prediction.targets import MIN_PEOPLE
from analysis.core.prediction.verdicts import Stopping, Verdict
from analysis.dashboard import explanation_charts, numeric_charts, verdict_charts
from analysis.fusion.views import fusion_context
from analysis.prediction.background import background_names
from analysis.prediction.charts import (
    answer_distribution,
    calibration_plot,
    classifier_note,
    confusion,
    model_comparison,
)
from analysis.prediction.question import (
    Explained,
    QuestionReport,
    question_report,
    telling_explanations,
)
from analysis.prediction.verdicts import (
    QuestionVerdict,
    gain_of,
    headline,
    question_verdicts,
    strongest_first,
)
from surveys.core.question import Role
from surveys.models import MemberRole, Study
from surveys.studies.queries import pooled_questionnaire
from surveys.web.access import StudyRequest, study_view
from surveys.web.polling import is_unchanged


@study_view(MemberRole.VIEWER)
def verdict_list(request: StudyRequest, study: Study) -> HttpResponse:
    verdicts = question_verdicts(study)
    in_order = request.GET.get("order") == "asked"
    explanations, asked = telling_explanations(study), pooled_questionnaire(study)
    rows = []
    for each in verdicts if in_order else strongest_first(verdicts):
        explained = explanations.get((each.question.key, each.grouping))
        cause = verdict_charts.explained_by(each, explained)
        rows.append((each, _dominant_item(each, explained), cause))
    summary = headline(study, verdicts)
    context = {
        "rows": rows,
        "headline": summary,
        "live_state": summary.training,
        "in_order": in_order,
        "background": background_names(asked),
        "min_people": MIN_PEOPLE,
    }
    return render(request, "dashboard/verdicts.html", context)


@study_view(MemberRole.VIEWER)
def question(request: StudyRequest, study: Study, key: str) -> HttpResponse:
    # Read before the results, so that any stored meanwhile are still awaited.
    training = training_status(study)
    verdicts = question_verdicts(study)
    keys = [each.question.key for each in verdicts]
    if key not in keys:
        raise Http404
    place = keys.index(key)
    report = question_report(study, verdicts[place])
    awaited = _awaited(report, training)
    if is_unchanged(request, awaited):
        return HttpResponse(status=204)
    live = report.summary.live
    context = {
        "question": report.summary.question,
        "summary": report.summary,
        "live": live,
        "report": report,
        "live_state": training.live,
        "awaited": awaited,
        "previous_key": keys[place - 1] if place else None,
        "next_key": keys[place + 1] if place + 1 < len(keys) else None,
        "questions": len(keys),
        "min_people": MIN_PEOPLE,
    }
    if report.summary.is_numeric:
        context |= _of_a_number(report, request.floor)
    else:
        context["distribution"] = answer_distribution(report, request.floor)
        context |= _scores(report, request.GET.get("model"), request.floor)
        context |= fusion_context(study, report.summary.question, floor=request.floor)
    context |= _explanations(report, request.floor)
    context |= _grounds(study, report, len(keys))
    return render(request, "dashboard/question.html", context)


def _awaited(report: QuestionReport, training: TrainingStatus) -> str:
    """The parts of the page that are still to come. It asks again until there are none."""
    live, run = report.summary.live, training.live.result
    is_scored = live is not None and live.skill is not None
    parts = {
        f"verdict after {run.revision if run else 0}": training.live.retraining
        or (live is None and not training.live.has_stopped),
        "explanation": is_scored and not report.explained,
        "classifiers": is_scored
        and not report.summary.is_numeric
        and not report.classifiers
        and not training.has_stopped,
    }
    return ", ".join(part for part, is_due in parts.items() if is_due)


def _grounds(study: Study, report: QuestionReport, questions: int) -> dict[str, Any]:
    summary, explained = report.summary, report.explained
    overlap = Overlap(pooled_questionnaire(study).with_role(Role.ITEM))
    context: dict[str, Any] = {
        "same_thing": [overlap.items[column].text for column in overlap.of(*summary.asked)],
        "dominant_item": _dominant_item(summary, explained),
        "explained_by": verdict_charts.explained_by(summary, explained),
    }
    if explained and explained.scrutiny:
        context["ladder"] = verdict_charts.ladder(explained.scrutiny, is_numeric=summary.is_numeric)
        if summary.live and summary.live.details.get("stopping") != Stopping.FIXED:
            chart = verdict_charts.evidence_over_time(explained.scrutiny, questions=questions)
            context["evidence_chart"] = chart
    return context


def _dominant_item(summary: QuestionVerdict, explained: Explained | None) -> str:
    """The item that carries a verdict by itself, if one does."""
    return explained.dominant_item if explained and summary.verdict == Verdict.PREDICTABLE else ""


def _scores(report: QuestionReport, model: str | None, floor: int) -> dict[str, Any]:
    if not (rows := report.evaluations):
        return {}
    shown = next((row for row in rows if row.model == model), rows[0])
    live = report.summary.live
    return {
        "models": [(MODEL_NAMES[row.model], row, gain_of(row)) for row in rows],
        "shown_model": shown.model,
        "comparison": model_comparison(report),
        "classifier_note": classifier_note(report),
        "approximations": approximation_notes(
            {name for row in rows for name in row.details.get("approximations", ())}
        ),
        "confusion": confusion(report, shown, floor),
        "calibration": calibration_plot(live) if live and live in rows else None,
    }


def _of_a_number(report: QuestionReport, floor: int) -> dict[str, Any]:
    if (live := report.summary.live) is None or live.skill is None:
        return {}
    return {
        "distribution": numeric_charts.distribution(live, floor),
        "fit": numeric_charts.predicted_against_actual(live),
        "shows_capped_count": live.details["capped"] >= floor,
    }


def _explanations(report: QuestionReport, floor: int) -> dict[str, Any]:
    if not (explained := report.explained):
        return {}
    if report.summary.is_numeric:
        sides = [_("a lower value"), _("a higher value")]
        by_trait = numeric_charts.trait_charts(explained, floor)
    else:
        sides = [f"“{name}”" for name in report.class_names]
        by_trait = explanation_charts.trait_charts(explained, report.pools, floor)
    return {
        "importances": explanation_charts.importance_rows(explained, sides),
        "stability_note": explanation_charts.stability_note(),
        "trait_charts": by_trait,
        "learning_curve": explanation_charts.learning_curve(
            explained, predictable=report.predictable
        ),
    }
