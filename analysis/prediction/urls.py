from surveys.web.routes import study_page

VIEWS = "analysis.prediction.views"

urlpatterns = [
    study_page("explorer/", f"{VIEWS}.audience", "explorer"),
    study_page("explorer/respondent/", f"{VIEWS}.respondent", "explorer_respondent"),
    study_page("explorer/file/", f"{VIEWS}.upload", "explorer_file"),
]
