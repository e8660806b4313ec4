from surveys.web.routes import study_page

VIEWS = "analysis.training.views"

urlpatterns = [
    study_page("training/", f"{VIEWS}.training", "training"),
]
