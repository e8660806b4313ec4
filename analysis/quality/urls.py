from surveys.web.routes import study_page

VIEWS = "analysis.quality.views"
REVIEW_VIEWS = "analysis.quality.review_views"

urlpatterns = [
    study_page("quality/", f"{VIEWS}.overview", "quality"),
    study_page("quality/indices/", f"{VIEWS}.indices", "quality_indices"),
    study_page("quality/review/", f"{REVIEW_VIEWS}.queue", "quality_review"),
    study_page("quality/review/<int:response_id>/", f"{REVIEW_VIEWS}.person", "quality_person"),
    study_page("quality/rules/", f"{VIEWS}.rules", "quality_rules"),
    study_page("quality/rules/lock/", f"{VIEWS}.lock", "quality_lock"),
    study_page("quality/payment/", f"{VIEWS}.payment", "quality_payment"),
]
