from django.urls import path

from surveys.web.routes import LazyView

VIEWS = "analysis.feedback.views"

urlpatterns = [
    path(
        "r/<uuid:token>/results/",
        LazyView(f"{VIEWS}.results", public=True),
        name="participant_results",
    ),
]
