from surveys.web.routes import study_page

VIEWS = "surveys.editor.views"
QUESTION_VIEWS = "surveys.editor.question_views"
SECTION_VIEWS = "surveys.editor.section_views"
PREVIEW_VIEWS = "surveys.editor.preview_views"
PRINTABLE = "surveys.editor.printing.printable"
DRAFT_VIEWS = "surveys.editor.draft_views"

urlpatterns = [
    study_page("questionnaire/", f"{VIEWS}.outline", "editor"),
    study_page("questionnaire/question/", f"{QUESTION_VIEWS}.question", "editor_question"),
    study_page(
        "questionnaire/ready-made/", f"{QUESTION_VIEWS}.add_ready_made", "editor_ready_made"
    ),
    study_page("questionnaire/inventory/", f"{QUESTION_VIEWS}.add_inventory", "editor_inventory"),
    study_page("questionnaire/paste/", f"{QUESTION_VIEWS}.paste", "editor_paste"),
    study_page("questionnaire/section/", f"{SECTION_VIEWS}.section", "editor_section"),
    study_page("questionnaire/randomiser/", f"{SECTION_VIEWS}.randomiser", "editor_randomiser"),
    study_page("questionnaire/preview/", f"{PREVIEW_VIEWS}.preview", "editor_preview"),
    study_page(
        "questionnaire/question/preview/",
        f"{PREVIEW_VIEWS}.question_preview",
        "editor_question_preview",
    ),
    study_page("questionnaire/print/", PRINTABLE, "editor_print"),
    study_page("questionnaire/print/<int:number>/", PRINTABLE, "version_print"),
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
