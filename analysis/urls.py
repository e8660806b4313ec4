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
    "praise",
]

urlpatterns = [
    re_path("^api/", LazyView("analysis.api.urls.dispatch", public=True), name="api"),
    study_page("exports/", "analysis.views.exports.exports", "exports"),
    study_page("exports/table/", "analysis.views.exports.table", "export_table"),
    study_page("exports/report/", "analysis.views.exports.report", "export_report"),
    study_page("exports/bundle/", "analysis.views.exports.bundle", "export_bundle"),
    path("import-bundle/", LazyView("analysis.views.exports.upload_bundle"), name="upload_bundle"),
]
urlpatterns += [path("", include(f"analysis.{feature}.urls")) for feature in FEATURES]
