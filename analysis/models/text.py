from datetime import timedelta

from django.conf import settings
from django.db import models
from django.utils import timezone

from surveys.models import Study

KEEP_BATCHES = timedelta(days=7)


class StoredTexts(models.Model):
    """Uploaded texts, which go as soon as nothing points to them. See analysis.jobs.blocks."""

    # Set while its blocks are being written.
    arriving_since = models.DateTimeField(null=True, blank=True)

    class Meta:
        verbose_name_plural = "stored texts"

    def __str__(self) -> str:
        return f"Stored texts {self.pk}"


class TextBlock(models.Model):
    file = models.ForeignKey(StoredTexts, models.CASCADE, related_name="blocks")
    content = models.BinaryField()

    def __str__(self) -> str:
        return f"Block {self.pk}"

    @classmethod
    def joined(cls, **conditions: object) -> bytes:
        return b"".join(
            cls.objects.filter(**conditions).order_by("id").values_list("content", flat=True)
        )


class WithoutArrays(models.Manager["TextModel"]):
    def get_queryset(self) -> models.QuerySet["TextModel"]:
        large = ("sample_ids", "vectors", "fitted", "item_model")
        return super().get_queryset().defer(*large)


class TextModel(models.Model):
    """A corpus, and what was learnt from it. Binary fields are in analysis.core.text.storage."""

    name = models.CharField(max_length=100)
    # It belongs to a study's members, or to the user who uploaded it, or else to the admins.
    study = models.ForeignKey(
        Study, models.CASCADE, null=True, blank=True, related_name="text_models"
    )
    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, null=True, blank=True)
    method = models.CharField(max_length=50)
    options = models.JSONField(default=dict)
    # An uploaded table. A study's writing is never copied here.
    table = models.OneToOneField(
        StoredTexts, models.SET_NULL, null=True, blank=True, related_name="model"
    )
    created_at = models.DateTimeField(default=timezone.now)

    trained_at = models.DateTimeField(null=True, blank=True)
    # Stands for all that went in, so that equal inputs are never trained twice.
    fingerprint = models.CharField(max_length=32, blank=True)
    sample_ids = models.JSONField(default=list, blank=True)
    vectors = models.BinaryField(default=b"")
    fitted = models.BinaryField(default=b"")
    item_model = models.BinaryField(default=b"")
    report = models.JSONField(default=dict, blank=True)
    comparison = models.JSONField(default=dict, blank=True)

    objects = WithoutArrays()

    def __str__(self) -> str:
        return self.name


class TextBatch(models.Model):
    """Texts that a user sent for estimates. They are dropped once the result is here."""

    model = models.ForeignKey(TextModel, models.CASCADE, related_name="batches")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE)
    file_name = models.CharField(max_length=255, blank=True, default="")
    # A JSON list.
    sent = models.OneToOneField(
        StoredTexts, models.SET_NULL, null=True, blank=True, related_name="batch"
    )
    # One for each text, if their file had a column of IDs.
    ids = models.JSONField(default=list, blank=True)
    # One pasted text to explain, where the method is too slow to answer within a request.
    explains = models.BooleanField(default=False)
    result = models.JSONField(null=True, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name_plural = "text batches"

    def __str__(self) -> str:
        return f"Batch {self.pk}"

    @classmethod
    def expired(cls) -> models.QuerySet["TextBatch"]:
        return cls.objects.filter(created_at__lt=timezone.now() - KEEP_BATCHES)
