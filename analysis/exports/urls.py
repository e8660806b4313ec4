from django.urls import path

from surveys.web.routes import LazyView, study_page

VIEWS = "analysis.exports.views"

urlpatterns = [
    study_page("exports/", f"{VIEWS}.exports", "exports"),
    study_page("exports/table/", f"{VIEWS}.table", "export_table"),
    study_page("exports/report/", f"{VIEWS}.report", "export_report"),
    study_page("exports/bundle/", f"{VIEWS}.bundle", "export_bundle"),
    path("import-bundle/", LazyView(f"{VIEWS}.upload_bundle"), name="upload_bundle"),
]
