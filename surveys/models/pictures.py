from uuid import uuid4

from django.db import models
from django.urls import reverse

from surveys.core.formatting import MAX_NAME_CHARACTERS
from surveys.models.studies import Study

MAX_ALT_CHARACTERS = 500


class Picture(models.Model):
    """Never updated: a replacement is a new row, so browsers may keep what an address gave."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="pictures")
    name = models.CharField(max_length=MAX_NAME_CHARACTERS)
    alt = models.CharField(max_length=MAX_ALT_CHARACTERS)
    # Its address. Only those who are shown the picture can know it.
    key = models.UUIDField(default=uuid4, unique=True)
    format = models.CharField(max_length=4)
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()
    size = models.PositiveIntegerField()
    content = models.BinaryField()

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint(fields=["study", "name"], name="picture_name_once")]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("picture", args=[self.key])
