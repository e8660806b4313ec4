from surveys.web.routes import study_page

VIEWS = "surveys.editor.views"
DRAFT_VIEWS = "surveys.editor.draft_views"

urlpatterns = [
    study_page("questionnaire/", f"{VIEWS}.outline", "editor"),
    study_page("questionnaire/question/", f"{VIEWS}.question", "editor_question"),
    study_page("questionnaire/ready-made/", f"{VIEWS}.add_ready_made", "editor_ready_made"),
    study_page("questionnaire/wording/", f"{DRAFT_VIEWS}.wording", "editor_wording"),
    study_page(
        "questionnaire/pictures/", "surveys.editor.picture_views.pictures", "editor_pictures"
    ),
    study_page("questionnaire/phrases/", "surveys.editor.phrase_views.phrases", "editor_phrases"),
    study_page("questionnaire/file/", f"{DRAFT_VIEWS}.as_file", "editor_file"),
    study_page("questionnaire/versions/", f"{DRAFT_VIEWS}.review", "editor_review"),
    study_page("questionnaire/qualtrics/", "surveys.editor.note_views.notes", "editor_notes"),
    study_page("questionnaire/newest.toml", f"{DRAFT_VIEWS}.download", "editor_download"),
    study_page("questionnaire/<int:number>.toml", f"{DRAFT_VIEWS}.download", "version_download"),
]
