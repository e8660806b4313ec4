from django.db import models

from surveys.models import Response, Study


class Assessment(models.Model):
    """One finished person's careless-response indices, stored so that lists can be paged."""

    response = models.OneToOneField(Response, models.CASCADE, primary_key=True)
    study = models.ForeignKey(Study, models.CASCADE, related_name="assessments", db_index=False)
    flagged = models.BooleanField()
    # The careless score, or 0 without one: databases disagree on where NULL sorts.
    priority = models.FloatField()
    # float32, in the order of the study's Screening.index_names.
    indices = models.BinaryField()

    class Meta:
        indexes = [
            models.Index(fields=["study", "-priority", "response"], name="suspect_first"),
            models.Index(
                fields=["study", "-priority", "response"],
                condition=models.Q(flagged=True),
                name="flagged_first",
            ),
        ]

    def __str__(self) -> str:
        return f"Assessment of response {self.response_id}"


class Screening(models.Model):
    """How far a study's assessments have got, and the page times they were measured against."""

    study = models.OneToOneField(Study, models.CASCADE, primary_key=True)
    revision = models.PositiveBigIntegerField()
    # What the numbers in each Assessment stand for, so that a release can add an index.
    index_names = models.JSONField(default=list)
    # The median seconds on each page, by version id.
    typical_seconds = models.JSONField(default=dict)

    def __str__(self) -> str:
        return f"Screening at revision {self.revision}"


class UnfilteredHeadline(models.Model):
    """What the live model finds when nobody who finished is excluded."""

    study = models.OneToOneField(Study, models.CASCADE, primary_key=True)
    revision = models.PositiveBigIntegerField()
    fingerprint = models.CharField(max_length=32)
    predictable = models.PositiveIntegerField()
    mean_skill = models.FloatField(null=True)

    def __str__(self) -> str:
        return f"{self.predictable} predictable questions without exclusions"
