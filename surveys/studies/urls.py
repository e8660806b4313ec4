from django.urls import path

from surveys.web.routes import LazyView, study_page

VIEWS = "surveys.studies.views"

urlpatterns = [
    path("", LazyView(f"{VIEWS}.home"), name="home"),
    # Not under studies/, where it would take the place of a study called "new".
    path("new-study/", LazyView(f"{VIEWS}.new_study"), name="study_new"),
    study_page("settings/", f"{VIEWS}.settings", "settings"),
    study_page("settings/delete/", f"{VIEWS}.delete", "study_delete"),
    study_page("settings/erase/", f"{VIEWS}.erase", "erase"),
    study_page("settings/audit/", f"{VIEWS}.audit_log", "audit_log"),
]
