from surveys.web.routes import study_page

VIEWS = "analysis.classifiers.views"

urlpatterns = [
    study_page("classifiers/", f"{VIEWS}.classifiers", "classifiers"),
]
