from surveys.web.routes import study_page

VIEWS = "analysis.viewers.views"

urlpatterns = [
    study_page("exports/report/kept/", f"{VIEWS}.kept_report", "kept_report"),
    study_page("settings/team/viewers/", f"{VIEWS}.viewers", "team_viewers"),
]
