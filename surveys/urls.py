from django.urls import include, path

# Participants' routes come first, since most requests are theirs.
FEATURES = ("taking", "studies", "editor", "scoring", "fieldwork", "accounts")

urlpatterns = [path("", include(f"surveys.{feature}.urls")) for feature in FEATURES]
