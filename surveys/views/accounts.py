"""Signing in, a forgotten password, and one's own account."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import PasswordChangeForm
from django.contrib.auth.views import LoginView
from django.core.exceptions import NON_FIELD_ERRORS
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from surveys.forms.accounts import QUARTER_HOUR, ResetForm, SignInForm
from surveys.services.accounts import send_reset_link
from surveys.web.access import ResearcherRequest
from surveys.web.throttle import Throttle, client_address

resets_from_address = Throttle(limit=100, seconds=QUARTER_HOUR)
resets_for_account = Throttle(limit=3, seconds=QUARTER_HOUR)


class SignIn(LoginView):
    form_class = SignInForm

    def form_invalid(self, form: Any) -> HttpResponse:
        page = super().form_invalid(form)
        if form.has_error(NON_FIELD_ERRORS, "throttled"):
            page.status_code = 429
            page["Retry-After"] = str(QUARTER_HOUR)
        return page


@login_not_required
def forgot_password(request: HttpRequest) -> HttpResponse:
    form = ResetForm(request.POST or None)
    asked = settings.SENDS_MAIL and form.is_valid()
    if asked:
        email = form.cleaned_data["email"].lower()
        if resets_from_address.admit(client_address(request)) and resets_for_account.admit(email):
            send_reset_link(email=email)
    context = {"form": form, "asked": asked, "sends_mail": settings.SENDS_MAIL}
    return render(request, "registration/forgot.html", context)


def account(request: ResearcherRequest) -> HttpResponse:
    form = PasswordChangeForm(request.user, request.POST or None)
    form.fields["old_password"].widget.attrs.pop("autofocus")
    if form.is_valid():
        update_session_auth_hash(request, form.save())
        messages.success(
            request, _("Your password has been changed. Other devices are signed out.")
        )
        return redirect("account")
    context = {"form": form, "languages": settings.LANGUAGES}
    return render(request, "registration/account.html", context)
