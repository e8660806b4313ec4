"""The list of studies, a new one, and a study's settings."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from surveys.models import MemberRole, Study
from surveys.studies import responses
from surveys.studies.erasing import erase_person, find_person
from surveys.studies.forms import NewStudyForm, PersonForm, SettingsForm, SimulateForm
from surveys.studies.queries import studies_with_counts
from surveys.studies.services import change_settings, create_study, delete_study
from surveys.web.access import ResearcherRequest, StudyRequest, study_view
from surveys.web.forms import errors_as_messages, errors_on

EVENTS_PER_PAGE = 50


def home(request: ResearcherRequest) -> HttpResponse:
    return render(request, "studies/home.html", {"studies": studies_with_counts(request.user)})


def new_study(request: ResearcherRequest) -> HttpResponse:
    form = NewStudyForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        with errors_on(form, "slug"):
            fields = {name: form.cleaned_data[name] for name in ("slug", "name", "questionnaire")}
            notes = form.cleaned_data.get("notes", ())
            study = create_study(**fields, owner=request.user, notes=notes)
            messages.success(request, _("Your study is ready to edit. Nobody can enter it yet."))
            return redirect("editor_notes" if notes else "editor", study.slug)
    form.ask_for_file_again()
    return render(request, "studies/new.html", {"form": form})


@study_view(MemberRole.OWNER)
def settings(request: StudyRequest, study: Study) -> HttpResponse:
    form = SettingsForm(study, request.POST or None)
    if form.is_valid():
        with errors_on(form):
            change_settings(study=study, user=request.user, **form.changes())
            messages.success(request, _("Settings saved."))
            return redirect("settings", study.slug)
        study.refresh_from_db()
    context = {
        "form": form,
        "simulate_form": SimulateForm(),
        "may_simulate": not responses.real(study).exists(),
    }
    return render(request, "studies/settings.html", context)


@study_view(MemberRole.OWNER)
def delete(request: StudyRequest, study: Study) -> HttpResponse:
    if request.method == "POST":
        with errors_as_messages(request):
            delete_study(study=study, confirmation=request.POST.get("confirmation", ""))
            messages.success(request, _("“%s” has been deleted.") % study.name)
            return redirect("home")
    return render(request, "studies/delete.html", {"people": responses.with_answers(study).count()})


@study_view(MemberRole.OWNER)
def erase(request: StudyRequest, study: Study) -> HttpResponse:
    """The search is a POST too, which keeps IDs out of addresses and browser histories."""
    form, person = PersonForm(request.POST or None, initial=request.GET.dict()), None
    if form.is_valid():
        with errors_on(form):
            if "confirmed" in request.POST:
                number = erase_person(study=study, user=request.user, **form.cleaned_data)
                messages.success(request, _("Response %d has been erased.") % number)
                return redirect("erase", study.slug)
            person = find_person(study, **form.cleaned_data)
    return render(request, "studies/erase.html", {"form": form, "person": person})


@study_view(MemberRole.OWNER)
def audit_log(request: StudyRequest, study: Study) -> HttpResponse:
    events = study.events.select_related("user")
    actions = list(study.events.order_by("action").values_list("action", flat=True).distinct())
    action = request.GET.get("action")
    if action in actions:
        events = events.filter(action=action)
    page = Paginator(events, EVENTS_PER_PAGE).get_page(request.GET.get("page"))
    context = {"events": page, "actions": actions, "action": action}
    return render(request, "studies/audit.html", context)
