from surveys.web.routes import study_page

VIEWS = "analysis.statistics.views"

urlpatterns = [
    study_page("statistics/", f"{VIEWS}.sample", "statistics"),
    study_page("statistics/correlations/", f"{VIEWS}.correlations", "statistics_correlations"),
    study_page("statistics/correlations/pair/", f"{VIEWS}.scatter", "statistics_scatter"),
    study_page("statistics/regression/", f"{VIEWS}.regression", "statistics_regression"),
    study_page("statistics/comparison/", f"{VIEWS}.comparison", "statistics_comparison"),
    study_page("statistics/saved/", f"{VIEWS}.saved_analyses", "statistics_saved"),
    study_page("statistics/saved/plan/", f"{VIEWS}.plan", "statistics_plan"),
    study_page(
        "statistics/saved/<int:analysis_id>/", f"{VIEWS}.saved_analysis", "statistics_analysis"
    ),
]
