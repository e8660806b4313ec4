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
    "text",
]

urlpatterns = [
    re_path("^api/", LazyView("analysis.api.urls.dispatch", public=True), name="api"),
    study_page("exports/", "analysis.views.exports.exports", "exports"),
    study_page("exports/table/", "analysis.views.exports.table", "export_table"),
    study_page("exports/report/", "analysis.views.exports.report", "export_report"),
    study_page("exports/bundle/", "analysis.views.exports.bundle", "export_bundle"),
    path("import-bundle/", LazyView("analysis.views.exports.upload_bundle"), name="upload_bundle"),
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
