"""Signing in, a forgotten password, and one's own account."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import logout, update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import PasswordChangeForm
from django.contrib.auth.views import LoginView, PasswordResetConfirmView
from django.core.exceptions import NON_FIELD_ERRORS
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST

from surveys.accounts.deletion import delete_account
from surveys.accounts.forms import QUARTER_HOUR, PasswordForm, ResetForm, SignInForm, TokenForm
from surveys.accounts.services import confirm_address, send_reset_link
from surveys.accounts.tokens import PREFIX, browser_secret, create_token, new_nonce, user_with_token
from surveys.web.access import ResearcherRequest
from surveys.web.forms import errors_on
from surveys.web.throttle import Throttle, client_address

resets_from_address = Throttle(limit=100, seconds=QUARTER_HOUR)
resets_for_account = Throttle(limit=3, seconds=QUARTER_HOUR)


class SignIn(LoginView):
    template_name = "accounts/login.html"
    form_class = SignInForm

    def form_invalid(self, form: Any) -> HttpResponse:
        page = super().form_invalid(form)
        if form.has_error(NON_FIELD_ERRORS, "throttled"):
            page.status_code = 429
            page["Retry-After"] = str(QUARTER_HOUR)
        return page


class SetPassword(PasswordResetConfirmView):
    template_name = "accounts/password_reset_confirm.html"
    post_reset_login = True
    success_url = "/"

    def form_valid(self, form: Any) -> HttpResponse:
        reply = super().form_valid(form)
        # The link came by mail, or from an administrator.
        confirm_address(form.user)
        return reply


@login_not_required
def forgot_password(request: HttpRequest) -> HttpResponse:
    form = ResetForm(request.POST or None)
    if settings.SENDS_MAIL and form.is_valid():
        email = form.cleaned_data["email"].lower()
        if resets_from_address.admit(client_address(request)) and resets_for_account.admit(email):
            send_reset_link(email=email)
        return redirect(reverse("password_reset", query={"asked": 1}))
    context = {"form": form, "asked": "asked" in request.GET, "sends_mail": settings.SENDS_MAIL}
    return render(request, "accounts/forgot.html", context)


def account(request: ResearcherRequest) -> HttpResponse:
    form = PasswordChangeForm(request.user, request.POST or None)
    form.fields["old_password"].widget.attrs.pop("autofocus")
    if form.is_valid():
        update_session_auth_hash(request, form.save())
        messages.success(
            request, _("Password changed. Other devices are signed out, and API tokens revoked.")
        )
        return redirect("account")
    context = {"form": form, "languages": settings.LANGUAGES}
    return render(request, "accounts/account.html", context)


def delete(request: ResearcherRequest) -> HttpResponse:
    form = PasswordForm(request.user, request.POST or None)
    if form.is_valid():
        with errors_on(form):
            delete_account(user=request.user)
            logout(request)
            messages.success(request, _("Your account has been deleted."))
            return redirect("login")
    return render(request, "accounts/delete.html", {"form": form})


@require_http_methods(["GET", "POST"])
def tokens(request: ResearcherRequest) -> HttpResponse:
    form = TokenForm(request.POST or None)
    if form.is_valid():
        nonce = new_nonce()
        create_token(user=request.user, secret=browser_secret(request, nonce), **form.cleaned_data)
        return redirect(reverse("tokens", query={"new": nonce}))
    new = PREFIX + browser_secret(request, request.GET.get("new", ""))
    context = {
        "form": form,
        "secret": new if user_with_token(new) == request.user else None,
        "tokens": request.user.api_tokens.order_by("id"),
    }
    return render(request, "accounts/tokens.html", context)


@require_POST
def revoke(request: ResearcherRequest, pk: int) -> HttpResponse:
    request.user.api_tokens.filter(pk=pk).delete()
    return redirect("tokens")
