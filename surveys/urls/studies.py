from django.urls import URLPattern, path

from surveys.views.lazy import LazyView


def study_page(route: str, view: str, name: str) -> URLPattern:
    return path(f"studies/<slug:slug>/{route}", LazyView(f"surveys.views.{view}"), name=name)


urlpatterns = [
    path("", LazyView("surveys.views.studies.home"), name="home"),
    # Not under studies/, where it would take the place of a study called "new".
    path("new-study/", LazyView("surveys.views.studies.new_study"), name="study_new"),
    study_page("questionnaire/", "editor.outline", "editor"),
    study_page("questionnaire/question/", "editor.question", "editor_question"),
    study_page("questionnaire/ready-made/", "editor.add_ready_made", "editor_ready_made"),
    study_page("questionnaire/wording/", "drafts.wording", "editor_wording"),
    study_page("questionnaire/file/", "drafts.as_file", "editor_file"),
    study_page("questionnaire/versions/", "drafts.review", "editor_review"),
    study_page("questionnaire/newest.toml", "drafts.download", "editor_download"),
    study_page("questionnaire/<int:number>.toml", "drafts.download", "version_download"),
    study_page("field/", "fieldwork.field", "field"),
    study_page("field/state/", "fieldwork.change_state", "field_state"),
    study_page("settings/", "studies.settings", "settings"),
    study_page("settings/simulated/", "studies.simulated", "settings_simulated"),
    study_page("settings/delete/", "studies.delete", "study_delete"),
    study_page("settings/team/", "team.team", "team"),
    study_page("settings/team/member/", "team.change_member", "team_member"),
    study_page("settings/audit/", "studies.audit_log", "audit_log"),
]
