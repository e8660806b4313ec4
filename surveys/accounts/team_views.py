"""A study's team, and the page that an invitation link opens."""

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import SetPasswordForm
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from surveys.accounts import teams
from surveys.accounts.forms import MemberForm
from surveys.accounts.tokens import browser_secret, digest_of, new_nonce
from surveys.core.errors import InputError
from surveys.models import MemberRole, Study
from surveys.web.access import StudyRequest, study_view, visible_studies
from surveys.web.forms import errors_as_messages, errors_on


@study_view(MemberRole.OWNER)
def team(request: StudyRequest, study: Study) -> HttpResponse:
    form = MemberForm(request.POST or None)
    if form.is_valid():
        with errors_on(form, "email"):
            token = browser_secret(request, nonce := new_nonce())
            sent = teams.invite(study=study, user=request.user, token=token, **form.cleaned_data)
            if not sent.mailed:
                return redirect(reverse("team", args=[study.slug], query={"new": nonce}))
            messages.success(request, _("An invitation is on its way to %s.") % sent.email)
            return redirect("team", study.slug)
    token = browser_secret(request, request.GET.get("new", ""))
    link = settings.PUBLIC_URL + reverse("invitation", args=[token])
    context = {
        "form": form,
        "invited": study.invitations.filter(token_hash=digest_of(token)).first(),
        "link": request.build_absolute_uri(link),
        "mail_failed": settings.SENDS_MAIL,
        "roles": MemberRole.choices,
        "members": study.memberships.select_related("user").order_by("-role", "user__username"),
        "invitations": study.invitations.filter(expires_at__gt=timezone.now()).order_by("email"),
    }
    return render(request, "accounts/team.html", context)


@require_POST
@study_view(MemberRole.OWNER)
def change_member(request: StudyRequest, study: Study) -> HttpResponse:
    form = MemberForm(request.POST)
    with errors_as_messages(request):
        if not form.is_valid():
            raise InputError(_("Choose a member and a role."))
        email = form.cleaned_data["email"]
        if "cancel" in request.POST:
            teams.cancel_invitation(study=study, email=email, user=request.user)
        elif "remove" in request.POST:
            teams.remove_member(study=study, email=email, user=request.user)
        else:
            teams.change_role(study=study, user=request.user, **form.cleaned_data)
        messages.success(request, _("The team has been updated."))
    if visible_studies(request.user, MemberRole.OWNER).filter(pk=study.pk).exists():
        return redirect("team", study.slug)
    return redirect("home")


@login_not_required
def invitation(request: HttpRequest, token: str) -> HttpResponse:
    invited = teams.find_invitation(token)
    if invited is None:
        return render(request, "accounts/invitation.html", status=404)
    has_account = User.objects.filter(username=invited.email).exists()
    form = SetPasswordForm(User(username=invited.email), request.POST or None)
    if request.method == "POST":
        with errors_as_messages(request):
            if isinstance(request.user, User):
                teams.accept(invitation=invited, user=request.user)
                return redirect("overview", invited.study.slug)
            if not has_account and form.is_valid():
                password = form.cleaned_data["new_password1"]
                login(request, teams.accept_with_new_account(invitation=invited, password=password))
                return redirect("overview", invited.study.slug)
    context = {"invitation": invited, "has_account": has_account, "form": form}
    return render(request, "accounts/invitation.html", context)
