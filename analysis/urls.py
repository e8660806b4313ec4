from django.urls import include, path, re_path

from surveys.web.routes import LazyView, study_page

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
]

urlpatterns = [
    re_path("^api/", LazyView("analysis.api.urls.dispatch", public=True), name="api"),
    study_page("exports/", "analysis.views.exports.exports", "exports"),
    study_page("exports/table/", "analysis.views.exports.table", "export_table"),
    study_page("exports/report/", "analysis.views.exports.report", "export_report"),
    study_page("exports/bundle/", "analysis.views.exports.bundle", "export_bundle"),
    path("import-bundle/", LazyView("analysis.views.exports.upload_bundle"), name="upload_bundle"),
    path("text/", LazyView("analysis.views.text_models.index"), name="text"),
    path(
        "text/new/file/",
        LazyView("analysis.views.text_models.new_from_file"),
        name="text_from_file",
    ),
    path(
        "text/new/study/",
        LazyView("analysis.views.text_models.new_from_study"),
        name="text_from_study",
    ),
    path(
        "text/descriptors/",
        LazyView("analysis.views.text_estimates.describe"),
        name="text_descriptors",
    ),
    path(
        "text/<int:pk>/estimate/",
        LazyView("analysis.views.text_estimates.estimate"),
        name="text_estimate",
    ),
    path(
        "text/<int:pk>/estimate/<int:number>/",
        LazyView("analysis.views.text_estimates.batch"),
        name="text_batch",
    ),
    path(
        "text/<int:pk>/answers/",
        LazyView("analysis.views.text_estimates.answers"),
        name="text_answers",
    ),
    path(
        "text/<int:pk>/accuracy/",
        LazyView("analysis.views.text_models.accuracy"),
        name="text_accuracy",
    ),
    path(
        "text/<int:pk>/adjectives/",
        LazyView("analysis.views.text_models.adjectives"),
        name="text_adjectives",
    ),
    path(
        "text/<int:pk>/retrain/",
        LazyView("analysis.views.text_models.retrain"),
        name="text_retrain",
    ),
    path(
        "text/<int:pk>/delete/", LazyView("analysis.views.text_models.delete"), name="text_delete"
    ),
    path("praise/", LazyView("analysis.views.praise.judge_one"), name="praise"),
    path("praise/lists/", LazyView("analysis.views.praise.lists"), name="praise_lists"),
    path("praise/lists/<int:pk>/", LazyView("analysis.views.praise.one_list"), name="praise_list"),
    path(
        "praise/lists/<int:pk>/verdicts.csv",
        LazyView("analysis.views.praise.download"),
        name="praise_csv",
    ),
    path(
        "praise/corpora/", LazyView("analysis.views.praise_sources.corpora"), name="praise_corpora"
    ),
    path(
        "praise/lexicons/",
        LazyView("analysis.views.praise_sources.lexicons"),
        name="praise_lexicons",
    ),
    path("praise/judges/", LazyView("analysis.views.praise_sources.judges"), name="praise_judges"),
    path(
        "praise/<slug:kind>/<int:pk>/delete/",
        LazyView("analysis.views.praise_sources.delete"),
        name="praise_delete",
    ),
    study_page("praise/", "analysis.views.praise.study_agreement", "praise_agreement"),
]
urlpatterns += [path("", include(f"analysis.{feature}.urls")) for feature in FEATURES]
