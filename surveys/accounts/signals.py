"""Access that must end by itself. Passwords, studies and accounts are each made in several ways."""

from typing import Any

from django.contrib.auth.models import User
from django.db.models.signals import post_save, pre_save
from django.dispatch import receiver

from surveys.models import ApiToken, Study

DEMO_EMAIL = "demo@example.org"


@receiver(pre_save, sender=User)
def revoke_tokens_with_the_password(instance: User, using: str, **signal: Any) -> None:
    # Django sets `_password` for a new password, and not when it only hashes the old one anew.
    if getattr(instance, "_password", None) is None:
        return
    stored = User.objects.using(using).filter(pk=instance.pk).first()
    if stored and stored.has_usable_password():
        ApiToken.objects.using(using).filter(user=stored).delete()


@receiver(post_save, sender=Study)
@receiver(post_save, sender=User)
def demote_the_demo_account(created: bool, using: str, **signal: Any) -> None:
    """It is an administrator only while the demo is all there is."""
    if created:
        demo = User.objects.using(using).filter(username=DEMO_EMAIL, is_superuser=True)
        demo.update(is_superuser=False, is_staff=False)
