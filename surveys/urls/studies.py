from django.urls import path

from surveys.web.routes import LazyView, study_page

urlpatterns = [
    path("", LazyView("surveys.studies.views.home"), name="home"),
    # Not under studies/, where it would take the place of a study called "new".
    path("new-study/", LazyView("surveys.studies.views.new_study"), name="study_new"),
    study_page("questionnaire/", "surveys.editor.views.outline", "editor"),
    study_page("questionnaire/question/", "surveys.editor.views.question", "editor_question"),
    study_page(
        "questionnaire/ready-made/", "surveys.editor.views.add_ready_made", "editor_ready_made"
    ),
    study_page("questionnaire/wording/", "surveys.editor.draft_views.wording", "editor_wording"),
    study_page("questionnaire/file/", "surveys.editor.draft_views.as_file", "editor_file"),
    study_page("questionnaire/versions/", "surveys.editor.draft_views.review", "editor_review"),
    study_page(
        "questionnaire/newest.toml", "surveys.editor.draft_views.download", "editor_download"
    ),
    study_page(
        "questionnaire/<int:number>.toml", "surveys.editor.draft_views.download", "version_download"
    ),
    study_page("field/", "surveys.views.fieldwork.field", "field"),
    study_page("field/state/", "surveys.views.fieldwork.change_state", "field_state"),
    study_page("settings/", "surveys.studies.views.settings", "settings"),
    study_page("settings/simulated/", "surveys.views.fieldwork.simulated", "settings_simulated"),
    study_page("settings/delete/", "surveys.studies.views.delete", "study_delete"),
    study_page("settings/team/", "surveys.accounts.team_views.team", "team"),
    study_page("settings/team/member/", "surveys.accounts.team_views.change_member", "team_member"),
    study_page("settings/audit/", "surveys.studies.views.audit_log", "audit_log"),
]
