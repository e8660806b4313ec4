from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST

from surveys.forms.tokens import TokenForm
from surveys.services.tokens import create_token
from surveys.web.access import ResearcherRequest


@require_http_methods(["GET", "POST"])
def tokens(request: ResearcherRequest) -> HttpResponse:
    form, secret = TokenForm(request.POST or None), None
    if form.is_valid():
        # Shown in this reply alone: a redirect would have to keep it somewhere.
        form, secret = TokenForm(), create_token(user=request.user, **form.cleaned_data)
    context = {"form": form, "secret": secret, "tokens": request.user.api_tokens.order_by("id")}
    return render(request, "registration/tokens.html", context)


@require_POST
def revoke(request: ResearcherRequest, pk: int) -> HttpResponse:
    request.user.api_tokens.filter(pk=pk).delete()
    return redirect("tokens")
