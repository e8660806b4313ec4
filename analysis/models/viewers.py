from django.db import models
from django.utils import timezone

from surveys.models import Study


class ShownSample(models.Model):
    """People whose results viewers have been shown. See analysis.viewers.steps."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="shown_samples")
    # From `analysis.viewers.samples.Sample.packed`.
    ids = models.BinaryField()
    finished = models.PositiveIntegerField()
    analysed = models.PositiveIntegerField()
    # The latest revision at which every result was found to be of these people.
    revision = models.PositiveBigIntegerField(null=True)

    def __str__(self) -> str:
        return f"{self.analysed} analysed people"


class ShownGroup(models.Model):
    """People whose figures an analysis has shown viewers. See analysis.statistics.shown_groups."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="shown_groups")
    # Digests of the response ids of its members, and of those among them whom the figures count.
    members = models.CharField(max_length=64)
    counted = models.CharField(max_length=64)
    # How many are counted, and their packed ids.
    people = models.PositiveIntegerField()
    ids = models.BinaryField()

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=["study", "counted"], name="one_shown_group"),
        )

    def __str__(self) -> str:
        return f"A group of {self.people} people"


class KeptReport(models.Model):
    """The report that viewers can read until the next step."""

    study = models.OneToOneField(Study, models.CASCADE, primary_key=True)
    revision = models.PositiveBigIntegerField()
    analysed = models.PositiveIntegerField()
    html = models.TextField()
    made_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Report of study {self.study_id}"

    @classmethod
    def with_erased(cls) -> models.QuerySet["KeptReport"]:
        return cls.objects.filter(revision__lt=models.F("study__erased_in"))
