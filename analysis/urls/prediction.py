from django.urls import path

from surveys.views.lazy import LazyView

STUDY = "studies/<slug:slug>"

urlpatterns = [
    path(
        f"{STUDY}/questions/", LazyView("analysis.views.questions.verdict_list"), name="questions"
    ),
    path(
        f"{STUDY}/questions/<path:key>",
        LazyView("analysis.views.questions.question"),
        name="question",
    ),
]
