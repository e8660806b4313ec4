from django.urls import include, path, re_path, register_converter

from analysis.urls.keys import KeyConverter
from surveys.views.lazy import LazyView

register_converter(KeyConverter, "key")

FEATURES = ("results", "prediction", "grid", "quality", "imports", "exports", "text", "praise")

urlpatterns = [
    path("studies/<slug:slug>/", LazyView("analysis.views.overview.overview"), name="overview"),
    path("health/", LazyView("analysis.views.health.health", public=True), name="health"),
    re_path(r"^api/", LazyView("analysis.api.urls.dispatch", public=True), name="api"),
    *(path("", include(f"analysis.urls.{feature}")) for feature in FEATURES),
]
