"""Waking Celery workers."""

import logging
import threading
from functools import cache
from typing import TYPE_CHECKING

from django.conf import settings

if TYPE_CHECKING:
    from celery import Celery

WORK_TASK = "analysis.work"
FOLDER_TRANSPORT = "analysis.jobs.folder_broker:Transport"
logger = logging.getLogger(__name__)
_setting_up = threading.Lock()


def celery_app() -> "Celery":
    # Celery swaps its own module as it loads, so two threads must not import it at once.
    with _setting_up:
        return _configured_app()


@cache
def _configured_app() -> "Celery":
    from celery import Celery

    app = Celery("persense", fixups=[])
    app.conf.update(
        broker_url=settings.CELERY_BROKER_URL,
        broker_transport=None if settings.REDIS_URL else FOLDER_TRANSPORT,
        broker_transport_options=settings.CELERY_BROKER_TRANSPORT_OPTIONS,
        broker_use_ssl=settings.CELERY_BROKER_USE_SSL,
        broker_connection_retry_on_startup=True,
        broker_connection_max_retries=None,
        task_ignore_result=True,
        task_publish_retry=False,
        worker_enable_remote_control=False,
        worker_hijack_root_logger=False,
        worker_prefetch_multiplier=1,
    )
    return app


def wake(lane: str) -> None:
    """Tell a worker to look at its lane. If the broker is away, the sweep tells it later."""
    from kombu.exceptions import KombuError

    try:
        celery_app().send_task(WORK_TASK, args=[str(lane)], queue=str(lane))
    except (KombuError, OSError) as error:
        logger.warning("The broker is away, so jobs wait: %s", error)


def redis_is_up() -> bool:
    from kombu.exceptions import KombuError

    try:
        with celery_app().connection_for_write() as broker:
            broker.ensure_connection(max_retries=0)
    except (KombuError, OSError):
        return False
    return True
