from django.urls import path

from surveys.web.routes import LazyView

ACTS, SOURCES = "analysis.views.praise", "analysis.views.praise_sources"

urlpatterns = [
    path("praise/", LazyView(f"{ACTS}.judge_one"), name="praise"),
    path("praise/lists/", LazyView(f"{ACTS}.lists"), name="praise_lists"),
    path("praise/lists/<int:pk>/", LazyView(f"{ACTS}.one_list"), name="praise_list"),
    path("praise/lists/<int:pk>/verdicts.csv", LazyView(f"{ACTS}.download"), name="praise_csv"),
    path("praise/corpora/", LazyView(f"{SOURCES}.corpora"), name="praise_corpora"),
    path("praise/lexicons/", LazyView(f"{SOURCES}.lexicons"), name="praise_lexicons"),
    path("praise/judges/", LazyView(f"{SOURCES}.judges"), name="praise_judges"),
    path(
        "praise/<slug:kind>/<int:pk>/delete/", LazyView(f"{SOURCES}.delete"), name="praise_delete"
    ),
    path(
        "studies/<slug:slug>/praise/", LazyView(f"{ACTS}.study_agreement"), name="praise_agreement"
    ),
]
