import logging

from django.conf import settings
from django.core.mail import send_mail

logger = logging.getLogger(__name__)


def send(*, to: str, subject: str, body: str) -> bool:
    """Whether a mail server took the message. There may be none, or it may be down."""
    if not settings.SENDS_MAIL:
        return False
    try:
        send_mail(" ".join(subject.split()), body, None, [to])
    except OSError as error:
        logger.error("The mail server did not take a message: %s", type(error).__name__)
        return False
    return True
