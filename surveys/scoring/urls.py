from surveys.web.routes import study_page

VIEWS = "surveys.scoring.views"

urlpatterns = [
    study_page("scales/scoring/", f"{VIEWS}.overview", "scoring"),
    study_page("scales/scoring/scale/", f"{VIEWS}.scale", "scoring_scale"),
    study_page("scales/scoring/question/", f"{VIEWS}.question", "scoring_question"),
]
