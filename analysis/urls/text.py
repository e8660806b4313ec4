from django.urls import path

from surveys.web.routes import LazyView


def _managing(name: str) -> LazyView:
    return LazyView(f"analysis.views.text_models.{name}")


def _using(name: str) -> LazyView:
    return LazyView(f"analysis.views.text_estimates.{name}")


urlpatterns = [
    path("text/", _managing("index"), name="text"),
    path("text/new/file/", _managing("new_from_file"), name="text_from_file"),
    path("text/new/study/", _managing("new_from_study"), name="text_from_study"),
    path("text/descriptors/", _using("describe"), name="text_descriptors"),
    path("text/<int:pk>/estimate/", _using("estimate"), name="text_estimate"),
    path("text/<int:pk>/estimate/<int:number>/", _using("batch"), name="text_batch"),
    path("text/<int:pk>/answers/", _using("answers"), name="text_answers"),
    path("text/<int:pk>/accuracy/", _managing("accuracy"), name="text_accuracy"),
    path("text/<int:pk>/adjectives/", _managing("adjectives"), name="text_adjectives"),
    path("text/<int:pk>/retrain/", _managing("retrain"), name="text_retrain"),
    path("text/<int:pk>/delete/", _managing("delete"), name="text_delete"),
]
