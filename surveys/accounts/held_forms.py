"""A form that outlived its sign-in is held in a page of hidden fields, and sent on from there."""

from http import HTTPStatus
from typing import Any

from django.conf import settings
from django.contrib.auth import login
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views import csrf

from surveys.accounts.forms import SignInForm
from surveys.web.sent_forms import CSRF_FIELD, earlier_answer

PREFIX = "sign-in"


class SignInRequiredMiddleware(LoginRequiredMiddleware):
    def handle_no_permission(self, request: HttpRequest, view_func: Any) -> Any:
        if "HX-Request" in request.headers:
            # The sign-in page must not replace a fragment. static/js/session.js takes it from here.
            return HttpResponse(status=HTTPStatus.FORBIDDEN, headers={"HX-Trigger": "signedOut"})
        if CSRF_FIELD not in request.POST:
            return super().handle_no_permission(request, view_func)
        is_signing_in = f"{PREFIX}-username" in request.POST
        form = SignInForm(request, request.POST if is_signing_in else None, prefix=PREFIX)
        if not form.is_valid():
            return _hold(request, form)
        login(request, form.get_user())
        return None


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    """Signing in again changes the token, which outdates the forms in every other tab."""
    ours = (f"{request.scheme}://{request.get_host()}", settings.PUBLIC_URL)
    # Another site's form must never be offered for sending.
    if (origin := request.headers.get("Origin")) and origin in ours:
        if answer := earlier_answer(request):
            return answer
        if request.resolver_match and getattr(request.resolver_match.func, "login_required", True):
            signed_in = request.user.is_authenticated
            return _hold(request, None if signed_in else SignInForm(request, prefix=PREFIX))
    return csrf.csrf_failure(request, reason)


def _hold(request: HttpRequest, sign_in: SignInForm | None) -> HttpResponse:
    fields = [
        (name, value)
        for name, values in request.POST.lists()
        if name != CSRF_FIELD and not name.startswith(PREFIX) and "password" not in name
        for value in values
    ]
    context = {"form": sign_in, "fields": fields, "files": list(request.FILES.items())}
    return render(request, "accounts/held_form.html", context, status=HTTPStatus.FORBIDDEN)
