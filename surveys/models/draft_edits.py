from django.conf import settings
from django.db import models

from surveys.models.studies import Study


class DraftEdit(models.Model):
    """What one edit of the questionnaire replaced, so that it can be undone."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="draft_edits")
    definition = models.JSONField()
    scoring = models.JSONField()
    # The fingerprint of what it left. It can be undone only while that is how things stand.
    result = models.CharField(max_length=64)
    note = models.TextField()
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.note
