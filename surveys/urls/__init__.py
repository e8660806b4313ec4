from django.urls import include, path

urlpatterns = [
    path("", include("surveys.taking.urls")),
    path("", include("surveys.urls.studies")),
    path("accounts/", include("surveys.accounts.urls")),
]
