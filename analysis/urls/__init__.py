from django.urls import include, path

from surveys.views.lazy import LazyView

FEATURES = ("results", "prediction", "grid", "quality", "imports", "exports", "text", "praise")

urlpatterns = [
    path("studies/<slug:slug>/", LazyView("analysis.views.overview.overview"), name="overview"),
    *(path("", include(f"analysis.urls.{feature}")) for feature in FEATURES),
]
