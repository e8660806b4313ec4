from django.urls import include, path

urlpatterns = [
    path("", include("surveys.urls.participants")),
    path("", include("surveys.urls.studies")),
    path("accounts/", include("surveys.accounts.urls")),
]
