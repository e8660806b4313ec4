from django.db import models
from django.utils import timezone

from surveys.models.studies import Study


class ImportedFile(models.Model):
    """That a file went into a study, so that the same people are not added again."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="imported_files")
    name = models.CharField(max_length=255)
    # surveys.core.importing.overlap.Fingerprint: digests of the whole, nothing about one person.
    fingerprint = models.JSONField()
    # By question key: the values that meant "no answer", and still do in later files.
    missing = models.JSONField(default=dict, blank=True)
    added = models.PositiveIntegerField()
    created_study = models.BooleanField(default=False)
    at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name


class StagedImport(models.Model):
    """The responses of a large import that is not yet whole. There is at most one at a time."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="staged_imports")
    first_id = models.PositiveBigIntegerField()
    last_id = models.PositiveBigIntegerField()

    def __str__(self) -> str:
        return f"Responses {self.first_id} to {self.last_id}"
