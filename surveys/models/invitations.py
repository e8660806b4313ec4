from django.conf import settings
from django.db import models

from surveys.models.studies import MemberRole, Study


class Invitation(models.Model):
    """Accepting an invitation takes both the link and the invited address's account."""

    study = models.ForeignKey(Study, models.CASCADE, related_name="invitations")
    email = models.CharField(max_length=150)
    role = models.PositiveSmallIntegerField(choices=MemberRole)
    # Hashed, so that a copy of the database holds no working link.
    token_hash = models.CharField(max_length=64, unique=True)
    invited_by = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    # Then only the invited address has had the link.
    mailed = models.BooleanField(default=False)
    expires_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["study", "email"], name="invited_once")]

    def __str__(self) -> str:
        return f"Invitation for {self.email}"
