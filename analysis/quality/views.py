"""The sample as a whole: its flow, its indices, its rules and its payment list."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from analysis.jobs import summaries
from analysis.jobs.waiting import waits_for
from analysis.quality import exclusions
from analysis.quality.answer_forms import posted_rows, rows_for, variable_names
from analysis.quality.charts import flow_chart, score_chart
from analysis.quality.comparison import compare_exclusions
from analysis.quality.forms import RulesForm
from analysis.quality.payment import (
    APPROVE,
    Payment,
    export_payments,
    panel_identities,
    summarise_payment,
)
from analysis.quality.queries import participant_flow, preview_rules, summarise_quality
from analysis.quality.screening import rules_in_words, rules_of
from surveys.core.careless.answer_rules import lapsed_rules
from surveys.core.careless.catalogue import INDICES
from surveys.core.careless.reasons import FLAG_NAMES
from surveys.core.errors import InputError
from surveys.core.question import Role
from surveys.core.spreadsheet import as_text, write_csv
from surveys.models import MemberRole, Study
from surveys.studies.queries import pooled_questionnaire
from surveys.web.access import StudyRequest, study_view


@study_view(MemberRole.VIEWER)
@waits_for(summarise_quality, "quality/base.html")
def overview(request: StudyRequest, study: Study) -> HttpResponse:
    summary = summaries.for_page(request, summarise_quality)
    context = {
        "summary": summary,
        "excluded": summary["finished"] - summary["analysed"],
        "flow": flow_chart(participant_flow(study, summary, request.floor)),
        "comparison": compare_exclusions(study, summary, request.floor),
    }
    return render(request, "quality/overview.html", context)


@study_view(MemberRole.VIEWER)
@waits_for(summarise_quality, "quality/base.html")
def indices(request: StudyRequest, study: Study) -> HttpResponse:
    summary = summaries.for_page(request, summarise_quality)
    spreads = {
        key: one for key, one in summary["indices"].items() if one["people"] >= request.floor
    }
    context = {
        "summary": summary,
        "indices": [(index, spreads.get(index.key)) for index in INDICES],
        "flags": [(FLAG_NAMES[reason], people) for reason, people in summary["flags"]],
        "scores": score_chart(summary) if any(summary["scores"]) else None,
    }
    return render(request, "quality/indices.html", context)


@study_view(MemberRole.VIEWER, MemberRole.ANALYST)
def rules(request: StudyRequest, study: Study) -> HttpResponse:
    """The first POST previews the rules. A second POST of the same rules applies them."""
    posted = request.POST if request.method == "POST" else None
    asked, stored = pooled_questionnaire(study), rules_of(study)
    form = RulesForm(posted, initial=stored.model_dump())
    rows = rows_for(asked, stored.answers) if posted is None else posted_rows(asked, posted)
    context = {
        "form": form,
        "rows": rows,
        "variables": variable_names(asked).items(),
        "in_force": rules_in_words(study, stored),
        "lapsed": lapsed_rules(stored, asked),
        "checks": asked.with_role(Role.ATTENTION, Role.REPEAT),
        "begun": exclusions.collection_has_begun(study),
    }
    if not all(each.is_valid() for each in (form, *rows)):
        return render(request, "quality/rules.html", context)
    wanted = form.rules(list(dict.fromkeys(row.rule for row in rows if row.rule)))
    if "apply" not in request.POST:
        context["preview"] = preview_rules(study, wanted)
        context["rows"] = rows_for(asked, wanted.answers)
        context["previewed"] = [
            RulesForm(initial=form.cleaned_data, auto_id=False),
            *(row for row in rows if row.rule),
        ]
    else:
        try:
            exclusions.set_rules(study=study, rules=wanted, user=request.user)
            messages.success(request, _("The rules now apply."))
        except InputError as error:
            messages.error(request, str(error))
        return redirect("quality_rules", study.slug)
    return render(request, "quality/rules.html", context)


@require_POST
@study_view(MemberRole.OWNER)
def lock(request: StudyRequest, study: Study) -> HttpResponse:
    try:
        exclusions.set_rules_lock(study=study, locked="lock" in request.POST, user=request.user)
    except InputError as error:
        messages.error(request, str(error))
    return redirect("quality_rules", study.slug)


@study_view(MemberRole.OWNER)
def payment(request: StudyRequest, study: Study) -> HttpResponse:
    if request.method != "POST":
        summary = summaries.for_page(request, summarise_payment)
        context = summary | {"has_ids": panel_identities(study).exists()}
        return render(request, "quality/payment.html", context)
    rows = export_payments(study=study, user=request.user)
    if "approved" in request.POST:
        name, reply = "approve.txt", HttpResponse(content_type="text/plain; charset=utf-8")
        reply.writelines(f"{as_text(r.participant_id)}\n" for r in rows if r.decision == APPROVE)
    else:
        name, reply = "payment.csv", HttpResponse("\ufeff", content_type="text/csv; charset=utf-8")
        write_csv(reply, Payment._fields, rows)
    reply["Content-Disposition"] = content_disposition_header(True, f"{study.slug}-{name}") or ""
    return reply
