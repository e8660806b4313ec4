"""What the worker adds to the demo once its verdicts are under way."""

from django.db import transaction

from analysis.models import Job
from analysis.services.text_answers import add_simulated_writing
from analysis.services.text_training import create_model


@transaction.atomic
def add_text_model(job: Job) -> None:
    if job.study and add_simulated_writing(study=job.study):
        create_model(name="Simulated diaries", source=job.study, user=None, allow_namesake=True)
