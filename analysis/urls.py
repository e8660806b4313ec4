from django.urls import include, path, re_path

from surveys.web.routes import LazyView

FEATURES = [
    "jobs",
    "scales",
    "prediction",
    "quality",
    "classifiers",
    "fusion",
    "training",
    "dashboard",
    "feedback",
    "uploads",
    "text",
    "praise",
    "exports",
]

urlpatterns = [
    re_path("^api/", LazyView("analysis.api.dispatch", public=True), name="api"),
]
urlpatterns += [path("", include(f"analysis.{feature}.urls")) for feature in FEATURES]
