"""The Django admin, without a sign-in form of its own: that one would not be throttled."""

from typing import Any

from django.contrib.admin import AdminSite
from django.contrib.admin.apps import SimpleAdminConfig
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse


class Site(AdminSite):
    site_header = site_title = "PerSense admin"
    # With it, the lists' last columns do not fit on a laptop.
    enable_nav_sidebar = False
    index_title = "Everything stored"

    @login_not_required
    def login(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        # This module is imported before the models that the auth views need.
        from django.contrib.auth.views import redirect_to_login

        if request.user.is_authenticated and not self.has_permission(request):
            return render(request, "admin/admins_only.html", status=403)
        if request.user.is_authenticated:
            return redirect("admin:index")
        return redirect_to_login(request.GET.get("next", reverse("admin:index")))


class Config(SimpleAdminConfig):
    """Its pages are registered with the URLs, so that commands start without them."""

    default_site = "persense_site.admin_site.Site"
