from django.conf import settings
from django.db import models


class UnconfirmedAddress(models.Model):
    """An account made through a link that was not mailed, so its maker could be anyone."""

    user = models.OneToOneField(
        settings.AUTH_USER_MODEL, models.CASCADE, primary_key=True, related_name="+"
    )

    def __str__(self) -> str:
        return f"Unconfirmed address of account {self.user_id}"
