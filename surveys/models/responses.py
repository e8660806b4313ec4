import hashlib
import secrets
import uuid

from django.db import models
from django.db.models.expressions import RawSQL
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from surveys.models.studies import Study, Version

# What `surveys.studies.staging` keeps out of sight, read in the same query as the responses.
STAGED_IDS = tuple(
    RawSQL(f"SELECT COALESCE(MAX({end}), 0) FROM surveys_stagedimport", ())
    for end in ("first_id", "last_id")
)
DISCARDING_STUDIES = RawSQL("SELECT id FROM surveys_study WHERE discards_simulated", ())


def new_order_seed() -> int:
    return secrets.randbits(31)


class Response(models.Model):
    class Status(models.TextChoices):
        PARTIAL = "partial", _("Partial")
        COMPLETE = "complete", _("Complete")
        SCREENED_OUT = "screened_out", _("Screened out")
        # Its answers are erased. The row remains so that the withdrawal is counted.
        WITHDRAWN = "withdrawn", _("Withdrawn")

    class Source(models.TextChoices):
        SURVEY = "survey", _("Survey")
        IMPORTED = "imported", _("Imported")
        SIMULATED = "simulated", _("Simulated")
        TEST = "test", _("Test link")

    class Review(models.TextChoices):
        NONE = "", _("Not reviewed")
        INCLUDE = "include", _("Included by a reviewer")
        EXCLUDE = "exclude", _("Excluded by a reviewer")

    study = models.ForeignKey(Study, models.CASCADE, related_name="responses")
    version = models.ForeignKey(Version, models.RESTRICT, related_name="responses")
    # The private link. Imported and simulated people have none.
    token = models.UUIDField(null=True, blank=True, default=uuid.uuid4)
    source = models.CharField(max_length=10, choices=Source, default=Source.SURVEY)
    status = models.CharField(max_length=12, choices=Status, default=Status.PARTIAL)

    # Laid out in surveys.core.codes.
    answers = models.BinaryField()
    # See `Flow.not_shown`. Empty where the flow hides nothing, or was not followed.
    not_shown = models.BinaryField(default=b"")
    page_seconds = models.BinaryField(default=b"")
    order_seed = models.PositiveIntegerField(default=new_order_seed)

    pages_done = models.PositiveSmallIntegerField(default=0)
    # A sequence number. It rises with each write, so a page that is out of date can be refused.
    turn = models.PositiveIntegerField(default=0)
    # The open page whose autosave was the last write. Its own writes do not put it out of date.
    autosaved_by = models.PositiveIntegerField(null=True, blank=True)
    page_shown_at = models.DateTimeField(null=True, blank=True)
    started_at = models.DateTimeField(null=True, blank=True, default=timezone.now)
    finished_at = models.DateTimeField(null=True, blank=True)

    # The bits of `surveys.core.careless.bot_signs.BotSign`.
    bot_signs = models.PositiveSmallIntegerField(default=0)
    checks = models.JSONField(default=list, blank=True)
    passed_checks = models.BooleanField(default=True)
    review = models.CharField(max_length=7, choices=Review, blank=True, default=Review.NONE)
    review_note = models.TextField(blank=True, default="")
    # Whether a reviewer kept someone who breaks a rule, or excluded someone whom no rule or flag
    # named. None unless a person decided: an import can also exclude.
    against_rules = models.BooleanField(null=True, blank=True)
    # Whether analyses use it: complete, and let in by the checks, the rules or a reviewer.
    included = models.BooleanField(default=False)

    class Meta:
        # Covers every count on the dashboards, drop-off by page included.
        indexes = [
            models.Index(
                fields=[
                    "study",
                    "status",
                    "included",
                    "source",
                    "version",
                    "pages_done",
                    "page_shown_at",
                ]
            ),
            models.Index(
                fields=["study", "review"], condition=~models.Q(review=""), name="reviewed"
            ),
            models.Index(
                fields=["study"], condition=models.Q(against_rules=True), name="against_rules"
            ),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["token"], condition=models.Q(token__isnull=False), name="token_once"
            ),
            models.CheckConstraint(
                condition=models.Q(included=False)
                | (models.Q(status="complete") & ~models.Q(source="test")),
                name="only_real_completes_are_included",
            ),
        ]

    def __str__(self) -> str:
        return f"Response {self.pk}"

    @classmethod
    def in_sight(cls) -> models.QuerySet["Response"]:
        """Without the people who are still being added, or already being deleted."""
        whole = cls.objects.exclude(pk__range=STAGED_IDS)
        return whole.exclude(source=cls.Source.SIMULATED, study__id__in=DISCARDING_STUDIES)


class Identity(models.Model):
    """A panel's or a file's ID for a person, kept apart from the answers so it can be purged."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="identities", db_index=False)
    response = models.OneToOneField(Response, models.CASCADE, related_name="identity")
    external_id = models.CharField(max_length=200)
    details = models.JSONField(default=dict, blank=True)
    stored_at = models.DateTimeField(default=timezone.now)
    # The limited link, for someone who comes back with the ID alone. Made when first needed.
    token = models.UUIDField(null=True, blank=True)

    class Meta:
        verbose_name_plural = "identities"
        constraints = [
            models.UniqueConstraint(fields=["study", "external_id"], name="one_response_per_id"),
            models.UniqueConstraint(
                fields=["token"], condition=models.Q(token__isnull=False), name="id_token_once"
            ),
        ]

    def __str__(self) -> str:
        return f"Identity of response {self.response_id}"


class WithdrawnId(models.Model):
    """A salted hash of the panel ID of someone who withdrew, so that it cannot enter again."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="withdrawn_ids")
    digest = models.CharField(max_length=64, primary_key=True)
    stored_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"Withdrawn ID in study {self.study_id}"

    @staticmethod
    def digest_of(study: Study, external_id: str) -> str:
        """Not keyed by the site's secret, which a restore into a new data folder replaces."""
        salt = f"{study.pk} {study.created_at.timestamp()}"
        return hashlib.sha256(f"{salt} {external_id}".encode()).hexdigest()


class TextSample(models.Model):
    """Free text, kept apart from the answers so that exports can leave it out."""

    response = models.ForeignKey(Response, models.CASCADE, related_name="texts")
    question_key = models.CharField(max_length=500)
    # 0 is the one written in the survey; a person may add more later.
    number = models.PositiveSmallIntegerField(default=0)
    text = models.TextField()
    written_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["response", "question_key", "number"], name="text_sample_once"
            )
        ]

    def __str__(self) -> str:
        return f"Text of response {self.response_id}"
