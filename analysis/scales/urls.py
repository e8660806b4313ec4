from surveys.web.routes import study_page

VIEWS = "analysis.scales.views"

urlpatterns = [
    study_page("scales/", f"{VIEWS}.reliability", "scales"),
    study_page("scales/structure/", f"{VIEWS}.structure", "scales_structure"),
    study_page("scales/items/<key:key>", f"{VIEWS}.scale", "scales_scale"),
]
