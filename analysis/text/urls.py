from django.urls import path

from surveys.web.routes import LazyView

MODEL_VIEWS = "analysis.text.model_views"
ESTIMATE_VIEWS = "analysis.text.estimate_views"

urlpatterns = [
    path("text/", LazyView(f"{MODEL_VIEWS}.index"), name="text"),
    path("text/new/file/", LazyView(f"{MODEL_VIEWS}.new_from_file"), name="text_from_file"),
    path("text/new/study/", LazyView(f"{MODEL_VIEWS}.new_from_study"), name="text_from_study"),
    path("text/descriptors/", LazyView(f"{ESTIMATE_VIEWS}.describe"), name="text_descriptors"),
    path("text/<int:pk>/estimate/", LazyView(f"{ESTIMATE_VIEWS}.estimate"), name="text_estimate"),
    path(
        "text/<int:pk>/estimate/<int:number>/",
        LazyView(f"{ESTIMATE_VIEWS}.batch"),
        name="text_batch",
    ),
    path("text/<int:pk>/answers/", LazyView(f"{ESTIMATE_VIEWS}.answers"), name="text_answers"),
    path("text/<int:pk>/accuracy/", LazyView(f"{MODEL_VIEWS}.accuracy"), name="text_accuracy"),
    path(
        "text/<int:pk>/adjectives/", LazyView(f"{MODEL_VIEWS}.adjectives"), name="text_adjectives"
    ),
    path("text/<int:pk>/retrain/", LazyView(f"{MODEL_VIEWS}.retrain"), name="text_retrain"),
    path("text/<int:pk>/delete/", LazyView(f"{MODEL_VIEWS}.delete"), name="text_delete"),
]
