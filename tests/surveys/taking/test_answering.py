from surveys.models import Response
from tests.taking import take_survey


def test_a_diligent_person_is_stored_as_they_answered_and_analysed(client, study):
    person = take_survey("/s/s/", client, autosave=True)
    response = Response.objects.get()
    keys = response.version.questionnaire.positions
    assert {key: str(response.answers[at]) for key, at in keys.items()} == person.given
    assert (response.status, response.included) == ("complete", True)
