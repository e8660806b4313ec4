from urllib.parse import urlencode

import pytest
from django.test import Client
from django.utils import timezone

from surveys.core.qualtrics.conversion import convert
from surveys.core.study_file import read_questionnaire, write_questionnaire
from surveys.models import Study
from surveys.studies.services import create_study
from tests.any_survey import take_any_survey
from tests.support import shared

FILES, MOST_PEOPLE = 48, 40


@pytest.mark.parametrize("number", range(1, FILES + 1))
def test_a_real_survey_is_taken_to_its_end(number, db):
    conversion = convert(shared(f"qsf/{number:02}.qsf").read_bytes())
    questionnaire = conversion.questionnaire
    assert not [row.source for row in conversion.report.rows() if "not be read" in row.detail]
    assert read_questionnaire(write_questionnaire(questionnaire)) == questionnaire
    study = create_study(slug="s", questionnaire=questionnaire)
    # Opened as it is, without its pictures.
    study.versions.update(published_at=timezone.now())
    Study.objects.update(state=Study.State.OPEN)
    parameters = [one.key for one in questionnaire.questions if one.kind == "parameter"]
    # Answers are random, so some people are screened out before one gets through.
    for person in range(MOST_PEOPLE):
        link = "/s/s/?" + urlencode(dict.fromkeys(parameters if person else (), "1"))
        take_any_survey(link, questionnaire, Client(), seed=person)
        if study.responses.filter(status="complete").exists():
            break
    assert study.responses.filter(status="complete").count() == 1
