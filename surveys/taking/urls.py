from django.urls import path

from surveys.taking import closing_views, entry_views, page_views, picture_views

urlpatterns = [
    path("r/<uuid:token>/<int:number>/", page_views.questions, name="survey_page"),
    path("r/<uuid:token>/<int:number>/save/", page_views.autosave, name="autosave"),
    path("r/<uuid:token>/", closing_views.resume, name="resume"),
    path("r/<uuid:token>/later/", closing_views.later, name="continue_later"),
    path("r/<uuid:token>/clear/", closing_views.clear_computer, name="clear_computer"),
    path("r/<uuid:token>/withdraw/", closing_views.withdraw, name="withdraw"),
    path("r/<uuid:token>/answers.csv", closing_views.download, name="own_answers"),
    path("r/<uuid:token>/writing/", closing_views.write_more, name="write_more"),
    path("r/picture/<uuid:key>", picture_views.picture, name="picture"),
    path("s/<slug:slug>/", entry_views.enter, name="enter"),
    path("s/<slug:slug>/test/<str:key>/", entry_views.test_entry, name="test_entry"),
]
