"""How a response is stored: one byte per question, and four bytes per page time."""

import struct
from collections.abc import Mapping, Sequence

UNANSWERED = 0
MAX_CODE = 255
PAGE_SECONDS_DTYPE = "<f4"


def with_answers(answers: bytes, changes: Mapping[int, int]) -> bytes:
    """Set the codes at some positions.

    >>> list(with_answers(bytes(3), {1: 4}))
    [0, 4, 0]
    """
    changed = bytearray(answers)
    for position, code in changes.items():
        changed[position] = code
    return bytes(changed)


def pack_seconds(seconds: Sequence[float]) -> bytes:
    """Pack page times in the order shown. NaN stands for a page without a time."""
    return struct.pack(f"<{len(seconds)}f", *seconds)


def unpack_seconds(packed: bytes) -> tuple[float, ...]:
    """
    >>> unpack_seconds(pack_seconds([1.5, 20]))
    (1.5, 20.0)
    """
    return struct.unpack(f"<{len(packed) // 4}f", packed)
