from django.db import models
from django.utils import timezone


class SentForm(models.Model):
    """That a researcher's form arrived, and how it was answered, for when it arrives again."""

    key = models.CharField(primary_key=True, max_length=64)
    # Empty while the form is being carried out.
    redirect_to = models.TextField(blank=True)
    # Pairs of a level and a text.
    messages = models.JSONField(default=list, blank=True)
    # Set if the form signed someone in.
    session_key = models.CharField(max_length=40, blank=True)
    sent_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Form sent at {self.sent_at}"
