import uuid
from datetime import timedelta

from django.conf import settings
from django.db import models
from django.utils import timezone

from analysis.models.jobs import Job
from surveys.models import Study

KEEP_UPLOADS = timedelta(days=1)


class UploadFile(models.Model):
    """The file itself, which may identify people. It goes as soon as no upload points to it."""

    # Once a file has been read, its table takes its place: see `surveys.core.tables.packing`.
    is_packed = models.BooleanField(default=False)
    # Set while its blocks are being written.
    arriving_since = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return f"Uploaded file {self.pk}"


class UploadBlock(models.Model):
    file = models.ForeignKey(UploadFile, models.CASCADE, related_name="blocks")
    content = models.BinaryField()

    def __str__(self) -> str:
        return f"Block {self.pk}"


class Upload(models.Model):
    """A file on its way from the browser into a study. Only its uploader can see it."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="uploads")
    # The study to add to. For a new one it is empty until the import is done.
    study = models.ForeignKey(Study, models.CASCADE, null=True, blank=True, related_name="uploads")
    name = models.CharField(max_length=255)
    size = models.PositiveBigIntegerField()
    file = models.OneToOneField(UploadFile, models.SET_NULL, null=True, blank=True)
    # The sheet and encoding to read it with.
    reading = models.JSONField(default=dict, blank=True)
    preview = models.JSONField(null=True, blank=True)
    # The latest plan, and the new study's name and slug.
    choices = models.JSONField(default=dict, blank=True)
    # What that plan would do, or why it cannot be carried out.
    summary = models.JSONField(null=True, blank=True)
    outcome = models.JSONField(null=True, blank=True)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, blank=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now, db_index=True)

    def __str__(self) -> str:
        return self.name

    def content(self) -> tuple[bytes, bool] | None:
        """The file and whether it is packed. One query, so it is whole or else gone."""
        stored = UploadBlock.objects.filter(file__upload=self).order_by("id")
        if not (blocks := list(stored.values_list("content", "file__is_packed"))):
            return None
        return b"".join(content for content, _ in blocks), blocks[0][1]

    @classmethod
    def expired(cls) -> models.QuerySet["Upload"]:
        return cls.objects.filter(created_at__lt=timezone.now() - KEEP_UPLOADS)
