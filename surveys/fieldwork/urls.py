from surveys.web.routes import study_page

VIEWS = "surveys.fieldwork.views"
RECRUITING_VIEWS = "surveys.fieldwork.recruiting_views"

urlpatterns = [
    study_page("field/", f"{VIEWS}.field", "field"),
    study_page("field/state/", f"{VIEWS}.change_state", "field_state"),
    study_page("settings/simulated/", f"{VIEWS}.simulated", "settings_simulated"),
    study_page("field/recruit/", f"{RECRUITING_VIEWS}.recruit", "recruit"),
    study_page("field/recruit/qr.svg", f"{RECRUITING_VIEWS}.qr_code", "entry_qr_code"),
    study_page("field/recruit/test-link/", f"{RECRUITING_VIEWS}.new_test_link", "new_test_link"),
    study_page("field/recruit/purge/", f"{RECRUITING_VIEWS}.purge_ids", "purge_ids"),
]
