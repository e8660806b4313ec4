"""The owner's Recruit page."""

import io

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST

from surveys.core.panels import Panel
from surveys.fieldwork import recruiting
from surveys.fieldwork.forms import RecruitingForm
from surveys.models import MemberRole, Study
from surveys.taking.admission import entry_refusal
from surveys.taking.rendering import absolute
from surveys.web.access import StudyRequest, study_view


@study_view(MemberRole.OWNER)
def recruit(request: StudyRequest, study: Study) -> HttpResponse:
    form = RecruitingForm(study, request.POST if request.method == "POST" else None)
    if form.is_valid():
        shared = form.cleaned_data["shared_computers"]
        recruiting.set_up_recruiting(
            study=study, user=request.user, panel=form.panel, shared_computers=shared
        )
        messages.success(request, _("Saved. The entry link is ready to paste."))
        return redirect("recruit", study.slug)
    panel, link = Panel.model_validate(study.panel), _entry_link(request, study)
    context = {
        "form": form,
        "panel": panel,
        "entry_link": link + (panel.platform.link_query if panel.platform else ""),
        "is_local": link.startswith(("http://localhost", "http://127.", "http://[::1]")),
        "test_link": absolute(request, reverse("test_entry", args=[study.slug, study.test_key])),
        "refusal": entry_refusal(study),
        "ids": study.identities.count() + study.withdrawn_ids.count(),
    }
    return render(request, "fieldwork/recruit.html", context)


@study_view(MemberRole.OWNER)
def qr_code(request: StudyRequest, study: Study) -> HttpResponse:
    import segno  # Only this view needs it, and every command loads the URLs.

    picture = io.BytesIO()
    code = segno.make_qr(_entry_link(request, study), error="m")
    code.save(picture, kind="svg", scale=12, light="#fff")
    return HttpResponse(picture.getvalue(), content_type="image/svg+xml")


@require_POST
@study_view(MemberRole.OWNER)
def new_test_link(request: StudyRequest, study: Study) -> HttpResponse:
    recruiting.replace_test_link(study=study, user=request.user)
    messages.success(request, _("The old test link no longer works."))
    return redirect("recruit", study.slug)


@require_POST
@study_view(MemberRole.OWNER)
def purge_ids(request: StudyRequest, study: Study) -> HttpResponse:
    if "confirmed" in request.POST:
        count = recruiting.purge_ids(study=study, user=request.user)
        messages.success(request, ngettext("Purged %d ID.", "Purged %d IDs.", count) % count)
    else:
        messages.error(request, _("Nothing was purged. Tick the box to confirm."))
    return redirect("recruit", study.slug)


def _entry_link(request: StudyRequest, study: Study) -> str:
    return absolute(request, reverse("enter", args=[study.slug]))
