from django.urls import path

from surveys.views.lazy import LazyView

urlpatterns = [
    path(
        "studies/<slug:slug>/exports/", LazyView("analysis.views.exports.exports"), name="exports"
    ),
    path(
        "studies/<slug:slug>/exports/table/",
        LazyView("analysis.views.exports.table"),
        name="export_table",
    ),
]
