from surveys.web.routes import study_page

WORKBENCH_VIEWS = "analysis.fusion.workbench_views"
VIEWS = "analysis.fusion.views"

urlpatterns = [
    study_page("fusions/", f"{VIEWS}.fusions", "fusions"),
    study_page("fusions/question/<key:key>", f"{VIEWS}.fusion", "fusion"),
    study_page("fusions/restore/<key:key>", f"{VIEWS}.go_back", "fusion_restore"),
    study_page("fusions/comparison/<key:key>", f"{VIEWS}.comparison", "fusion_comparison"),
    study_page("fusions/preview/<key:key>", f"{WORKBENCH_VIEWS}.preview", "fusion_preview"),
    study_page(
        "fusions/suggestions/<key:key>", f"{WORKBENCH_VIEWS}.suggestions", "fusion_suggestions"
    ),
]
