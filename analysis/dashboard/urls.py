from surveys.web.routes import study_page

VIEWS = "analysis.dashboard.views"
QUESTION_VIEWS = "analysis.dashboard.question_views"

urlpatterns = [
    study_page("", f"{VIEWS}.overview", "overview"),
    study_page("questions/", f"{QUESTION_VIEWS}.verdict_list", "questions"),
    study_page("questions/<key:key>", f"{QUESTION_VIEWS}.question", "question"),
    study_page("field/plan/", "analysis.dashboard.planning_views.plan", "plan"),
]
