from django.urls import path

from surveys.views import studies

urlpatterns = [
    path("", studies.home, name="home"),
]
