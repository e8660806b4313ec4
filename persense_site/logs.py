"""Keeps private links out of the logs, and keeps an outage from flooding them."""

import logging
import re

PRIVATE_PART = re.compile(
    r"(/r/|/s/[\w-]+/test/|/accounts/(?:set-password|invitation)/)[^\s'\"]+"
    # PostgreSQL's errors quote the row or the value that they refuse.
    r"|^((?:DETAIL|CONTEXT):  ).*",
    re.MULTILINE,
)
# By name, since Django, Kombu and Redis each have their own, and the last two load late.
OUTAGES = frozenset({"OperationalError", "InterfaceError", "ConnectionError", "TimeoutError"})
REPEAT_AFTER_SECONDS = 60


class RedactingFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return PRIVATE_PART.sub(r"\1\2<private>", super().format(record))


class BriefOutages(logging.Filter):
    """Each cause of an outage gets one line a minute, however many requests meet it."""

    def __init__(self) -> None:
        super().__init__()
        self.told_at: dict[tuple[str, str], float] = {}

    def filter(self, record: logging.LogRecord) -> bool:
        raised = record.exc_info[1] if record.exc_info else None
        mentioned = (raised, *(record.args or ()))
        outage = next((each for each in mentioned if _is_outage(each)), None)
        is_symptom = getattr(record, "status_code", None) == 503 or record.name == "psycopg.pool"
        if outage is None and not is_symptom:
            return True
        cause = str(outage or "").partition("\n")[0]
        since = record.created - REPEAT_AFTER_SECONDS
        self.told_at = {key: at for key, at in self.told_at.copy().items() if at > since}
        if (record.name, cause) in self.told_at:
            return False
        self.told_at[record.name, cause] = record.created
        line = record.getMessage().strip().partition("\n")[0]
        record.msg = line if cause in line else f"{line} ({cause})"
        record.args, record.exc_info, record.exc_text = (), None, None
        return True


def _is_outage(error: object) -> bool:
    return any(kind.__name__ in OUTAGES for kind in type(error).__mro__)
