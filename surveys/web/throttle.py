"""Limits on how often one address may do something. Counts live in memory; nothing is stored."""

import ipaddress
import secrets
import threading
import time
from collections import Counter
from hashlib import blake2s

from django.conf import settings
from django.http import HttpRequest

IPV6_SUBSCRIBER_PREFIX = 64


class Throttle:
    """At most `limit` attempts per key in each window of `seconds`, in each web process."""

    def __init__(self, *, limit: int, seconds: float) -> None:
        self.limit, self.seconds = limit, seconds
        self._lock = threading.Lock()
        self.reset()

    def reset(self) -> None:
        self._attempts: Counter[bytes] = Counter()
        self._salt = secrets.token_bytes(16)
        self._ends = time.monotonic() + self.seconds

    def admit(self, key: str) -> bool:
        """Count an attempt, and say whether it is within the limit."""
        with self._lock:
            if time.monotonic() >= self._ends:
                self.reset()
            digest = self._digest(key)
            self._attempts[digest] += 1
            return self._attempts[digest] <= self.limit

    def forget(self, key: str) -> None:
        with self._lock:
            self._attempts.pop(self._digest(key), None)

    def _digest(self, key: str) -> bytes:
        return blake2s(key.encode(), key=self._salt, digest_size=12).digest()


def client_address(request: HttpRequest) -> str:
    """Where a request came from. Only what our own proxies added to X-Forwarded-For is believed."""
    hops = [*request.headers.get("X-Forwarded-For", "").split(","), request.META["REMOTE_ADDR"]]
    try:
        address = ipaddress.ip_address(hops[-1 - settings.TRUSTED_PROXIES].strip())
    except (IndexError, ValueError):
        return hops[-1]
    if address.version == 4:
        return str(address)
    network = ipaddress.ip_network((address, IPV6_SUBSCRIBER_PREFIX), strict=False)
    return str(address.ipv4_mapped or network)
