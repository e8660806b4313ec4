from django.urls import include, path, re_path

from surveys.web.routes import LazyView

FEATURES = ("results", "prediction", "grid", "quality", "imports", "exports", "text", "praise")

urlpatterns = [
    path("studies/<slug:slug>/", LazyView("analysis.views.overview.overview"), name="overview"),
    path("health/", LazyView("analysis.jobs.views.health", public=True), name="health"),
    re_path(r"^api/", LazyView("analysis.api.urls.dispatch", public=True), name="api"),
    *(path("", include(f"analysis.urls.{feature}")) for feature in FEATURES),
]
