import re
import secrets
from functools import cached_property, lru_cache

from django.conf import settings
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from pydantic_core import to_json

from surveys.core.questionnaire import Questionnaire

SLUG = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,49}")
# Begins the slug of a study that is being filled or emptied; see surveys.studies.staging.
HIDDEN_PREFIX = "."


class StudyManager(models.Manager["Study"]):
    def get_queryset(self) -> models.QuerySet["Study"]:
        return super().get_queryset().exclude(slug__startswith=HIDDEN_PREFIX)


def new_test_key() -> str:
    return secrets.token_urlsafe(16)


class Study(models.Model):
    class State(models.TextChoices):
        DRAFT = "draft", _("Draft")
        OPEN = "open", _("Open")
        PAUSED = "paused", _("Paused")
        CLOSED = "closed", _("Closed")

    slug = models.SlugField(unique=True)
    name = models.CharField(max_length=200)
    state = models.CharField(max_length=10, choices=State, default=State.DRAFT)
    opens_at = models.DateTimeField(null=True, blank=True)
    closes_at = models.DateTimeField(null=True, blank=True)
    target_completes = models.PositiveIntegerField(null=True, blank=True)
    # Closed by reaching its target, and not by hand or by date, so people part-way may finish.
    closed_at_target = models.BooleanField(default=False, editable=False)
    shows_results = models.BooleanField(default=True)
    shared_computers = models.BooleanField(default=False)
    # How long IDs and free text are kept. Without a period they stay as long as the answers.
    retention_days = models.PositiveIntegerField(null=True, blank=True)
    retention_set_at = models.DateTimeField(null=True, blank=True, editable=False)
    panel = models.JSONField(default=dict, blank=True)
    test_key = models.CharField(max_length=32, default=new_test_key)
    exclusion_rules = models.JSONField(default=dict, blank=True)
    rules_locked_at = models.DateTimeField(null=True, blank=True)
    seed = models.PositiveIntegerField(default=0)
    has_simulated = models.BooleanField(default=False)
    # Its simulated people were removed. They are out of sight until they have all been deleted.
    discards_simulated = models.BooleanField(default=False, editable=False)
    # Set while a rescoring's checks are being redone: the last response that has been judged.
    judged_up_to = models.PositiveBigIntegerField(null=True, blank=True, editable=False)
    # Made by `persense demo`. It keeps its simulated people, and its visitors are test runs.
    is_demo = models.BooleanField(default=False, editable=False)
    # Rises with every change to what is analysed; derived results record the one they saw.
    revision = models.PositiveBigIntegerField(default=0)
    # The revision that last erased someone. Results from before it may hold traces of them.
    erased_in = models.PositiveBigIntegerField(default=0, editable=False)
    created_at = models.DateTimeField(default=timezone.now)

    objects = StudyManager()

    class Meta:
        verbose_name_plural = "studies"

    def __str__(self) -> str:
        return self.name


class Version(models.Model):
    """A questionnaire. Once published it never changes, so stored answers keep their meaning."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    definition = models.JSONField()
    published_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["number"]
        constraints = [
            models.UniqueConstraint(fields=["study", "number"], name="version_number_once"),
            models.UniqueConstraint(
                fields=["study"], condition=models.Q(published_at=None), name="one_draft"
            ),
        ]

    def __str__(self) -> str:
        return f"Version {self.number}"

    @cached_property
    def questionnaire(self) -> Questionnaire:
        return _parsed(to_json(self.definition))

    @cached_property
    def plain(self) -> Questionnaire:
        """In the words of charts and tables. See `plainly`."""
        return _plain(to_json(self.definition))


@lru_cache(maxsize=32)
def _parsed(definition: bytes) -> Questionnaire:
    """Keyed by content, so it is right for drafts too."""
    return Questionnaire.model_validate_json(definition)


@lru_cache(maxsize=32)
def _plain(definition: bytes) -> Questionnaire:
    from surveys.core.plain import plainly  # which most commands never need

    return plainly(_parsed(definition))


class MemberRole(models.IntegerChoices):
    """Each role may do all that the lower ones may."""

    VIEWER = 1, _("Viewer")
    ANALYST = 2, _("Analyst")
    OWNER = 3, _("Owner")


class Membership(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="memberships")
    role = models.PositiveSmallIntegerField(choices=MemberRole)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "user"], name="one_role_each")]

    def __str__(self) -> str:
        return f"{self.user} ({self.get_role_display()})"


class AuditEvent(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="events")
    # Empty for the command line and for participants.
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, blank=True)
    action = models.CharField(max_length=30)
    detail = models.TextField(blank=True)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self.action}: {self.detail}"
