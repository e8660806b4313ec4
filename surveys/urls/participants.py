from django.urls import path

from surveys.views import recruiting
from surveys.views.survey import closing, entry, pages

urlpatterns = [
    path("r/<uuid:token>/<int:number>/", pages.questions, name="survey_page"),
    path("r/<uuid:token>/<int:number>/save/", pages.autosave, name="autosave"),
    path("r/<uuid:token>/", closing.resume, name="resume"),
    path("r/<uuid:token>/later/", closing.later, name="continue_later"),
    path("r/<uuid:token>/withdraw/", closing.withdraw, name="withdraw"),
    path("r/<uuid:token>/answers.csv", closing.download, name="own_answers"),
    path("r/<uuid:token>/writing/", closing.write_more, name="write_more"),
    path("s/<slug:slug>/", entry.enter, name="enter"),
    path("s/<slug:slug>/test/<str:key>/", entry.test_entry, name="test_entry"),
    path("studies/<slug:slug>/field/recruit/", recruiting.recruit, name="recruit"),
    path("studies/<slug:slug>/field/recruit/qr.svg", recruiting.qr_code, name="entry_qr_code"),
    path(
        "studies/<slug:slug>/field/recruit/test-link/",
        recruiting.new_test_link,
        name="new_test_link",
    ),
    path("studies/<slug:slug>/field/recruit/purge/", recruiting.purge_ids, name="purge_ids"),
]
