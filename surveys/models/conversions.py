from django.db import models

from surveys.models.studies import Study


class NoteManager(models.Manager["ConversionNote"]):
    def unsettled(self) -> models.QuerySet["ConversionNote"]:
        return self.filter(settled_at=None)


class ConversionNote(models.Model):
    """Something that was changed or left out of a Qualtrics survey: a `qualtrics.report.Note`."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="conversion_notes")
    source = models.TextField()
    outcome = models.CharField(max_length=10)
    topic = models.CharField(max_length=20)
    detail = models.TextField()
    name = models.TextField(blank=True)
    key = models.TextField(blank=True)
    settled_at = models.DateTimeField(null=True, blank=True)

    objects = NoteManager()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.source}: {self.outcome}"
