from django.urls import path

from surveys.web.routes import LazyView

PAGES = (
    ("questions/", "questions.verdict_list", "questions"),
    ("questions/<key:key>", "questions.question", "question"),
    ("explorer/", "explorer.audience", "explorer"),
    ("explorer/respondent/", "explorer.respondent", "explorer_respondent"),
    ("explorer/file/", "explorer.upload", "explorer_file"),
)

urlpatterns = [
    path(f"studies/<slug:slug>/{route}", LazyView(f"analysis.views.{view}"), name=name)
    for route, view, name in PAGES
]
