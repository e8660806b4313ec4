from django.conf import settings
from django.db import models
from django.utils import timezone

from surveys.models import Study


class Fusion(models.Model):
    """One decision to merge a question's options. The latest holds; answers never change."""

    class Basis(models.TextChoices):
        """What could have guided it. analysis.prediction.fusion_plans draws the conclusion."""

        BEFORE_ANSWERS = "before_answers"
        # Only simulated people had answered.
        SIMULATED = "simulated"
        AFTER_ANSWERS = "after_answers"
        # Saved after answers, by someone who states that it was chosen before.
        DECLARED = "declared"
        # Takes back the question's plan.
        WITHDRAWN = "withdrawn"

    study = models.ForeignKey(Study, models.CASCADE, related_name="fusions")
    question_key = models.CharField(max_length=500)
    # [{"name": "Supports", "codes": [1, 3]}, ...]. Empty goes back to the original options.
    groups = models.JSONField(default=list, blank=True)
    reason = models.TextField(blank=True)
    basis = models.CharField(max_length=14, choices=Basis, default=Basis.AFTER_ANSWERS)
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"Fusion of {self.question_key}"


class FusionPreview(models.Model):
    """A grouping whose scores someone looked at. It counts as tried, saved or not."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="fusion_previews")
    question_key = models.CharField(max_length=500)
    grouping = models.CharField(max_length=1100)
    # A search of the answers found it, so it cannot be declared as planned.
    suggested = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["study", "question_key", "grouping"], name="fusion_preview_once"
            )
        ]

    def __str__(self) -> str:
        return f"Preview of {self.question_key} as {self.grouping}"


class Run(models.Model):
    """What went into one round of training."""

    class Kind(models.TextChoices):
        LIVE = "live"
        PAPER = "paper"

    study = models.ForeignKey(Study, models.CASCADE, related_name="runs")
    kind = models.CharField(max_length=5, choices=Kind)
    revision = models.PositiveBigIntegerField()
    seed = models.PositiveIntegerField()
    people = models.PositiveIntegerField()
    libraries = models.JSONField(default=dict)
    started_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return f"{self.kind} run on {self.people} people"


class Evaluation(models.Model):
    """The latest held-out scores of one model on one question, under one grouping."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="evaluations")
    run = models.ForeignKey(Run, models.CASCADE, related_name="evaluations")
    question_key = models.CharField(max_length=500)
    # Target.grouping: empty for the original options.
    grouping = models.CharField(max_length=1100, blank=True)
    model = models.CharField(max_length=30)
    # Target.fingerprint: equal inputs are never trained twice.
    fingerprint = models.CharField(max_length=32)
    n = models.PositiveIntegerField()
    accuracy = models.FloatField(null=True)
    baseline_accuracy = models.FloatField(null=True)
    skill = models.FloatField(null=True)
    balanced_accuracy = models.FloatField(null=True)
    macro_f1 = models.FloatField(null=True)
    # Set on the live model's row alone.
    verdict = models.CharField(max_length=11, blank=True)
    details = models.JSONField(default=dict)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["study", "question_key", "grouping", "model"], name="evaluation_once"
            )
        ]

    def __str__(self) -> str:
        return f"{self.model} on {self.question_key}"

    @property
    def skill_beyond(self) -> float | None:
        """What the items add to background and habits. The live model's row alone has it."""
        return (self.details.get("beyond") or {}).get("value")
