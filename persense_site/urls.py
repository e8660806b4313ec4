from django.contrib import admin
from django.urls import include, path

admin.autodiscover()

urlpatterns = [
    path("", include("surveys.urls")),
    path("", include("analysis.urls")),
    path("admin/", admin.site.urls),
]

handler404 = "persense_site.errors.not_found"
handler500 = "persense_site.errors.server_error"
