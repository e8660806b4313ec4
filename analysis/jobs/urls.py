from django.urls import path

from surveys.web.routes import LazyView

VIEWS = "analysis.jobs.views"

urlpatterns = [
    path("health/", LazyView(f"{VIEWS}.health", public=True), name="health"),
]
