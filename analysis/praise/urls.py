from django.urls import path

from surveys.web.routes import LazyView, study_page

VIEWS = "analysis.praise.views"
SOURCE_VIEWS = "analysis.praise.source_views"

urlpatterns = [
    path("praise/", LazyView(f"{VIEWS}.judge_one"), name="praise"),
    path("praise/lists/", LazyView(f"{VIEWS}.lists"), name="praise_lists"),
    path("praise/lists/<int:pk>/", LazyView(f"{VIEWS}.one_list"), name="praise_list"),
    path("praise/lists/<int:pk>/verdicts.csv", LazyView(f"{VIEWS}.download"), name="praise_csv"),
    path("praise/corpora/", LazyView(f"{SOURCE_VIEWS}.corpora"), name="praise_corpora"),
    path("praise/lexicons/", LazyView(f"{SOURCE_VIEWS}.lexicons"), name="praise_lexicons"),
    path("praise/judges/", LazyView(f"{SOURCE_VIEWS}.judges"), name="praise_judges"),
    path(
        "praise/<slug:kind>/<int:pk>/delete/",
        LazyView(f"{SOURCE_VIEWS}.delete"),
        name="praise_delete",
    ),
    study_page("praise/", f"{VIEWS}.study_agreement", "praise_agreement"),
]
