from django.db import models
from django.utils import timezone

from surveys.models import Study


class Lane(models.TextChoices):
    """Each lane has its own workers, so a long job never delays a quick one."""

    QUICK = "quick"
    BULK = "bulk"


class Job(models.Model):
    """The record of background work. Broker messages only wake workers, and may be lost."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    ACTIVE = (State.QUEUED, State.RUNNING)

    # The name of a kind in analysis.jobs.kinds, such as "live.train_live".
    handler = models.CharField(max_length=100)
    # What it works on. Jobs with one handler and subject merge while queued, and never overlap.
    subject = models.CharField(max_length=600)
    arguments = models.JSONField(default=dict, blank=True)
    study = models.ForeignKey(Study, models.CASCADE, null=True, blank=True, related_name="jobs")
    lane = models.CharField(max_length=5, choices=Lane, default=Lane.BULK)
    # One of many, which mostly give way to the lane's other jobs; see analysis.jobs.lanes.
    backlog = models.BooleanField(default=False)
    state = models.CharField(max_length=9, choices=State, default=State.QUEUED)
    # Rises with each claim, so that an earlier attempt cannot store its results.
    attempt = models.PositiveIntegerField(default=0)
    # The attempts that went wrong in a way that may be the job's own fault.
    failures = models.PositiveSmallIntegerField(default=0)
    worker = models.CharField(max_length=100, blank=True)
    progress = models.FloatField(default=0)
    message = models.TextField(blank=True)
    due_at = models.DateTimeField(default=timezone.now)
    alive_at = models.DateTimeField(null=True, blank=True)
    finished_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        indexes = [
            models.Index(fields=["state", "lane", "due_at"]),
            models.Index(fields=["handler", "subject"]),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["handler", "subject"],
                condition=models.Q(state="running"),
                name="twins_never_overlap",
            )
        ]

    def __str__(self) -> str:
        return f"{self.handler} {self.subject} ({self.state})"

    @property
    def is_active(self) -> bool:
        return self.state in self.ACTIVE


class Pulse(models.Model):
    """When a worker of a lane last got a message, which shows that the whole path works."""

    lane = models.CharField(max_length=5, choices=Lane, primary_key=True)
    at = models.DateTimeField()

    def __str__(self) -> str:
        return self.lane


class Watermark(models.Model):
    """The last revision of a study for which background work was queued."""

    study = models.OneToOneField(Study, models.CASCADE, primary_key=True)
    revision = models.PositiveBigIntegerField(default=0)

    def __str__(self) -> str:
        return f"Revision {self.revision}"


class Summary(models.Model):
    """Aggregates behind a dashboard page, so that its cost does not grow with the study."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="summaries")
    # A function's dotted path, with a hash of the arguments if it takes any.
    name = models.CharField(max_length=100)
    arguments = models.JSONField(null=True, blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    revision = models.PositiveBigIntegerField()
    data = models.JSONField()
    computed_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name_plural = "summaries"
        constraints = [models.UniqueConstraint(fields=["study", "name"], name="summary_once")]

    def __str__(self) -> str:
        return self.name
