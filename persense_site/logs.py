"""Keeps private links out of the logs."""

import logging
import re

PRIVATE_PART = re.compile(r"(/r/|/accounts/(?:set-password|invitation)/)[^\s'\"]+")


class RedactingFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return PRIVATE_PART.sub(r"\1<private>", super().format(record))
