"""The test link shows drafts without a sign-in, so it must not outlast anyone's membership."""

from typing import Any

from django.contrib.auth.models import User
from django.db.models.signals import post_delete, pre_save
from django.dispatch import receiver

from surveys.models import Membership, Study
from surveys.models.studies import new_test_key


def replace_test_key(study_id: int) -> None:
    Study.objects.filter(pk=study_id).update(test_key=new_test_key())


# These are signals because people also leave through the admin, and with a deleted account.
@receiver(post_delete, sender=Membership)
def member_left(instance: Membership, **signal: Any) -> None:
    replace_test_key(instance.study_id)


@receiver(pre_save, sender=User)
def account_lost_access(instance: User, **signal: Any) -> None:
    stored = User.objects.filter(pk=instance.pk, is_active=True)
    if not (instance.is_active and instance.is_superuser) and stored.filter(is_superuser=True):
        studies = Study.objects.all()
    elif not instance.is_active:
        studies = Study.objects.filter(memberships__user__in=stored)
    else:
        return
    for study_id in studies.values_list("pk", flat=True):
        replace_test_key(study_id)
