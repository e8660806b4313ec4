import pytest
from django.contrib.auth.models import User

from analysis.jobs import runner
from analysis.models import Job
from analysis.models.text import TextModel
from persense_site.management.commands.demo import DEMO_PEOPLE, prepare_demo
from surveys.core.errors import InputError
from surveys.fieldwork.lifecycle import open_study
from surveys.models import Study, TextSample
from surveys.studies import responses
from tests.surveys.taking.small import small_study
from tests.taking import take_survey


def test_the_worker_gives_the_demo_one_text_model_after_it_has_started(db):
    prepare_demo()
    assert User.objects.get().is_superuser
    assert not TextSample.objects.exists()
    runner.complete(Job.objects.filter(handler__startswith="demo"))
    prepare_demo()
    assert not Job.objects.filter(handler__startswith="demo", state=Job.State.QUEUED).exists()
    assert TextModel.objects.get().study.has_simulated
    assert TextSample.objects.filter(response__source="simulated").count() == DEMO_PEOPLE


def test_a_visitor_to_the_demo_gets_results_and_is_not_analysed(client, db):
    prepare_demo()
    study = Study.objects.get()
    open_study(study=study, user=None)
    page = take_survey("/s/demo/", client).page
    assert "Your results" in page.html
    assert "compared with simulated people" in page.html
    assert list(responses.counted(study).values_list("source", flat=True).distinct()) == [
        "simulated"
    ]


def test_the_demo_does_not_take_over_a_study_of_the_same_name(owner):
    study = small_study(owner, slug="demo")
    with pytest.raises(InputError, match="is not the demo"):
        prepare_demo()
    assert study.memberships.get().user == owner
