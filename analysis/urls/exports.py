from django.urls import include, path

from surveys.web.routes import LazyView

of_a_study = [
    path("", LazyView("analysis.views.exports.exports"), name="exports"),
    path("table/", LazyView("analysis.views.exports.table"), name="export_table"),
    path("report/", LazyView("analysis.views.exports.report"), name="export_report"),
    path("bundle/", LazyView("analysis.views.exports.bundle"), name="export_bundle"),
]

urlpatterns = [
    path("studies/<slug:slug>/exports/", include(of_a_study)),
    path("import-bundle/", LazyView("analysis.views.exports.upload_bundle"), name="upload_bundle"),
]
