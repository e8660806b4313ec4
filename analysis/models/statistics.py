from typing import TYPE_CHECKING

from django.conf import settings
from django.db import models
from django.utils import timezone

from surveys.models import Study

if TYPE_CHECKING:
    from analysis.core.inference.specification import Specification


class SavedAnalysis(models.Model):
    """A question to the data. Its results are not stored here, and follow the study."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="analyses")
    name = models.CharField(max_length=200)
    specification = models.JSONField()
    # It was saved, as it now stands, before the first real person started.
    planned = models.BooleanField(default=False)
    saved_at = models.DateTimeField(default=timezone.now)
    author = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True, related_name="+"
    )

    class Meta:
        ordering = ["id"]
        verbose_name_plural = "saved analyses"

    def __str__(self) -> str:
        return self.name

    @property
    def asked(self) -> "Specification":
        from analysis.core.inference.specification import Specification

        return Specification.model_validate(self.specification)
