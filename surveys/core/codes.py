"""How a response is stored: one byte per question, then eight per number; four per page time."""

import struct
from collections.abc import Iterable, Mapping, Sequence

UNANSWERED = 0
MAX_CODE = 255
PAGE_SECONDS_DTYPE = "<f4"
# The byte of a question that was answered with a number, which follows the bytes.
NUMBER_GIVEN = MAX_CODE
NUMBER_DTYPE, NUMBER_BYTES = "<f8", 8


def with_answers(answers: bytes, changes: Mapping[int, int]) -> bytes:
    """Set the codes at some positions.

    >>> list(with_answers(bytes(3), {1: 4}))
    [0, 4, 0]
    """
    changed = bytearray(answers)
    for position, code in changes.items():
        changed[position] = code
    return bytes(changed)


def with_numbers(
    answers: bytes, offsets: Mapping[int, int], changes: Mapping[int, float | None]
) -> bytes:
    """Set or clear the numbers at some positions. `offsets` is `Questionnaire.number_offsets`.

    >>> number_at(with_numbers(bytes(10), {1: 2}, {1: -2.5}), {1: 2}, 1)
    -2.5
    """
    changed = bytearray(answers)
    for position, number in changes.items():
        changed[position] = UNANSWERED if number is None else NUMBER_GIVEN
        struct.pack_into("<d", changed, offsets[position], number or 0)
    return bytes(changed)


def number_at(answers: bytes, offsets: Mapping[int, int], position: int) -> float | None:
    if answers[position] != NUMBER_GIVEN:
        return None
    return float(struct.unpack_from("<d", answers, offsets[position])[0])


def written(number: float) -> str:
    """
    >>> written(25.0), written(0.1), written(1234567.5)
    ('25', '0.1', '1234567.5')
    """
    return repr(float(number)).removesuffix(".0")


def pack_flags(positions: Iterable[int], length: int) -> bytes:
    """`length` bytes with a bit set at each of these positions, lowest bit first."""
    return sum(1 << position for position in positions).to_bytes(length, "little")


def pack_seconds(seconds: Sequence[float]) -> bytes:
    """In the order of `paging.page_slots`. NaN stands for a page without a time."""
    return struct.pack(f"<{len(seconds)}f", *seconds)


def unpack_seconds(packed: bytes) -> tuple[float, ...]:
    """
    >>> unpack_seconds(pack_seconds([1.5, 20]))
    (1.5, 20.0)
    """
    return struct.unpack(f"<{len(packed) // 4}f", packed)
