from django.urls import URLPattern, path

from surveys.views.lazy import LazyView


def _route(address: str, view: str, name: str) -> URLPattern:
    return path(f"studies/<slug:slug>/{address}", LazyView(f"analysis.views.{view}"), name=name)


urlpatterns = [
    _route("training/", "training.training", "training"),
    _route("classifiers/", "grid.classifiers", "classifiers"),
]
