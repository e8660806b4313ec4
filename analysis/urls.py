from django.urls import include, path, re_path

from surveys.web.routes import LazyView

FEATURES = (
    *("feedback", "dashboard", "scales", "prediction", "quality", "classifiers", "fusion"),
    *("training", "uploads", "text", "praise", "statistics", "exports", "viewers", "jobs"),
)

urlpatterns = [
    re_path(r"^api/", LazyView("analysis.api.dispatch", public=True), name="api"),
    *(path("", include(f"analysis.{feature}.urls")) for feature in FEATURES),
]
