from analysis.jobs import runner
from analysis.models import Job
from analysis.models.text import TextModel
from persense_site.management.commands.demo import DEMO_PEOPLE, prepare_demo
from surveys.models import TextSample


def test_the_worker_gives_the_demo_one_text_model_after_it_has_started(db):
    prepare_demo()
    assert not TextSample.objects.exists()
    runner.complete(Job.objects.filter(handler__startswith="demo"))
    prepare_demo()
    assert not Job.objects.filter(handler__startswith="demo", state=Job.State.QUEUED).exists()
    assert TextModel.objects.get().study.has_simulated
    assert TextSample.objects.filter(response__source="simulated").count() == DEMO_PEOPLE
