from django.urls import path

from surveys.web.routes import LazyView

urlpatterns = [
    path(
        "r/<uuid:token>/results/",
        LazyView("analysis.views.results.results", public=True),
        name="participant_results",
    ),
]
