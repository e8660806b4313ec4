from functools import cached_property, lru_cache

from django.conf import settings
from django.db import models
from django.utils import timezone
from pydantic_core import to_json

from surveys.core.scoring import Scoring
from surveys.models.studies import Study


class ScoringVersion(models.Model):
    """One state of a study's scoring. The latest holds for everyone; the rest are its history."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="scorings")
    definition = models.JSONField()
    # What changed, in words.
    note = models.TextField(blank=True)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"Scoring of study {self.study_id}"

    @cached_property
    def scoring(self) -> Scoring:
        return _parsed(to_json(self.definition))


@lru_cache(maxsize=32)
def _parsed(definition: bytes) -> Scoring:
    return Scoring.model_validate_json(definition)
