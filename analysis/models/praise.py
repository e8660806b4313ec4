from django.conf import settings
from django.db import models
from django.utils import timezone

from surveys.models import Study


class Owned(models.Model):
    name = models.CharField(max_length=100)
    # Empty when made on the command line; admins see those.
    owner = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.CASCADE, null=True, blank=True, related_name="+"
    )
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.name


class Named(Owned):
    """Commands and forms find it by name."""

    class Meta:
        abstract = True
        constraints = [
            models.UniqueConstraint(fields=["owner", "name"], name="%(class)s_name_once"),
            models.UniqueConstraint(
                fields=["name"], condition=models.Q(owner=None), name="%(class)s_ownerless_once"
            ),
        ]


class Corpus(Named):
    class Meta(Named.Meta):
        verbose_name_plural = "corpora"


class CorpusFile(models.Model):
    class State(models.TextChoices):
        ARRIVING = "arriving"
        WAITING = "waiting"
        READY = "ready"  # only these are searched

    # Empty while it arrives, and once discarded: a job then deletes its sentences bit by bit.
    corpus = models.ForeignKey(Corpus, models.SET_NULL, null=True, related_name="files")
    name = models.CharField(max_length=255)
    column = models.TextField(blank=True)
    sheet = models.TextField(blank=True, default="")
    encoding = models.TextField(blank=True, default="")
    # What the user should know of how it was read.
    notes = models.JSONField(default=list, blank=True)
    digest = models.CharField(max_length=64, blank=True)
    state = models.CharField(max_length=8, choices=State, default=State.ARRIVING)
    sentence_count = models.PositiveBigIntegerField(default=0)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name


class CorpusBlock(models.Model):
    """Part of a file that waits to be indexed. Workers may share no disk with the web server."""

    file = models.ForeignKey(CorpusFile, models.CASCADE, related_name="blocks")
    content = models.BinaryField()

    def __str__(self) -> str:
        return f"Block {self.pk}"


class CorpusSentence(models.Model):
    """The full-text index on `terms` is derived: see analysis.praise.index."""

    file = models.ForeignKey(CorpusFile, models.CASCADE, related_name="sentences")
    text = models.TextField()
    terms = models.TextField()

    def __str__(self) -> str:
        return self.text


class PraiseLexicon(Named):
    entries = models.JSONField()  # {"word or phrase": 1 or -1}


class PraiseJudge(Named):
    """The learned judge, refitted on a user's labelled acts."""

    language = models.CharField(max_length=2)
    acts = models.PositiveIntegerField()
    weights = models.BinaryField()  # Judge.to_bytes(): plain arrays
    category_weights = models.JSONField(default=dict)
    figures = models.JSONField(default=list)


class ActList(Owned):
    acts = models.JSONField()
    # One for each act, if their file had a column of IDs.
    ids = models.JSONField(default=list, blank=True)
    # [[act, verdict, probability, basis], ...], once judged.
    verdicts = models.JSONField(null=True, blank=True)
    # The settings, and the ids of its corpus, judge and own lexicon.
    choices = models.JSONField(default=dict)


class AskedAct(models.Model):
    """An act put to participants, with what the machine said before any of them answered."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="asked_acts")
    question_key = models.CharField(max_length=500)
    act = models.TextField()
    verdict = models.CharField(max_length=16)
    probability = models.FloatField()

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(fields=["study", "question_key"], name="act_asked_once")
        ]

    def __str__(self) -> str:
        return self.act
