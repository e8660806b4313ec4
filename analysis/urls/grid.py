from django.urls import URLPattern, path

from surveys.web.routes import LazyView


def _route(address: str, view: str, name: str) -> URLPattern:
    return path(f"studies/<slug:slug>/{address}", LazyView(f"analysis.views.{view}"), name=name)


urlpatterns = [
    _route("training/", "training.training", "training"),
    _route("classifiers/", "grid.classifiers", "classifiers"),
    _route("fusions/", "fusion.fusions", "fusions"),
    _route("fusions/question/<key:key>", "fusion.fusion", "fusion"),
    _route("fusions/restore/<key:key>", "fusion.go_back", "fusion_restore"),
    _route("fusions/comparison/<key:key>", "fusion.comparison", "fusion_comparison"),
    _route("fusions/preview/<key:key>", "workbench.preview", "fusion_preview"),
    _route("fusions/suggestions/<key:key>", "workbench.suggestions", "fusion_suggestions"),
]
