from django.db import models

from surveys.models import Study


class ServedModel(models.Model):
    """A study's live model, on its questions' original options. Each retrain replaces it."""

    study = models.OneToOneField(Study, models.CASCADE, primary_key=True, related_name="served")
    fingerprint = models.CharField(max_length=32)
    # What the arrays stand for, laid out in analysis.prediction.served.ServedLayout.
    layout = models.JSONField()
    # These three are NumPy archives without pickles.
    from_items = models.BinaryField()
    from_traits = models.BinaryField()
    # The fold of each response that it was trained on.
    membership = models.BinaryField()

    def __str__(self) -> str:
        return f"Live model of study {self.study_id}"


class FoldModel(models.Model):
    """The live model without the people of one fold, to guess their answers fairly."""

    served = models.ForeignKey(ServedModel, models.CASCADE, related_name="folds")
    fold = models.PositiveSmallIntegerField()
    from_items = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["served", "fold"], name="fold_model_once")]

    def __str__(self) -> str:
        return f"Fold {self.fold}"


class StoredExplanation(models.Model):
    """What lies behind the live model on one question, under its current grouping."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="explanations")
    question_key = models.CharField(max_length=500)
    grouping = models.CharField(max_length=1100, blank=True)
    fingerprint = models.CharField(max_length=32)
    # Laid out in analysis.prediction.question.Explained.
    data = models.JSONField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["study", "question_key"], name="explanation_once")
        ]

    def __str__(self) -> str:
        return f"Explanation of {self.question_key}"
