from django.urls import path

from surveys.web.routes import LazyView, study_page

VIEWS = "analysis.uploads.views"

urlpatterns = [
    path("import/", LazyView(f"{VIEWS}.import_new"), name="import_new"),
    study_page("exports/import/", f"{VIEWS}.import_more", "import_more"),
    path("import/<uuid:upload_id>/", LazyView(f"{VIEWS}.upload_page"), name="import_upload"),
    path(
        "import/<uuid:upload_id>/progress/", LazyView(f"{VIEWS}.progress"), name="import_progress"
    ),
    path("import/<uuid:upload_id>/discard/", LazyView(f"{VIEWS}.discard"), name="import_discard"),
]
