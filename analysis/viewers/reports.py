"""Keeping the report of a step, so that viewers have results to read until the next one."""

from django.utils import timezone

from analysis.exports.report import render_report
from analysis.jobs import runner
from analysis.models import Job
from analysis.models.viewers import KeptReport
from surveys.core.small_groups import SMALLEST_GROUP
from surveys.models import Study


def keep_report(job: Job) -> None:
    """If anyone arrives before it is done, the last step's report stays."""
    study = runner.study_of(job)
    if not (shown := study.shown_samples.filter(revision=study.revision).first()):
        return
    fields = {"revision": study.revision, "analysed": shown.analysed, "made_at": timezone.now()}
    fields["html"] = render_report(study, SMALLEST_GROUP)
    with runner.finishing(job):
        if Study.objects.filter(pk=study.pk, revision=study.revision).exists():
            KeptReport.objects.update_or_create(study=study, defaults=fields)
