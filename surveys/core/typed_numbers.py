"""Numbers as participants type them, with a decimal point or a decimal comma."""

import re
import unicodedata
from decimal import Decimal

from surveys.core.question import Question

# A float keeps this many.
MOST_DIGITS = 15
# With the marks turned into "." for decimals and "," for thousands. India groups in twos.
NUMBER = re.compile(r"[+-]?(\d*|[1-9]\d{0,2}(,\d{2,3})*,\d{3})(\.\d*)?")
SWAPPED_MARKS = str.maketrans(".,", ",.")
SIGNS = str.maketrans("−–٫٬", "--.,")


def readings(typed: str, question: Question, decimal_mark: str) -> list[float]:
    """What `typed` may mean: nothing if it is no number, and two numbers if that is unclear.

    `decimal_mark` is that of the questionnaire's language. The other mark also works as one,
    except where it could as well separate thousands.

    >>> price = Question(key="price", text="?", kind="number", unit="€")
    >>> [readings(typed, price, ".") for typed in ("1,5 €", "1.250", "2,000", "1,250", "ten")]
    [[1.5], [1.25], [2000.0], [1250.0, 1.25], []]
    """
    text = _bare(typed, question.unit)
    if decimal_mark == ",":
        text = text.translate(SWAPPED_MARKS)
    usual, other = _parse(text), _parse(text.translate(SWAPPED_MARKS))
    found = list(dict.fromkeys(number for number in (usual, other) if number is not None))
    if len(found) < 2 or "." in text:
        return found[:1]
    as_thousands, as_decimals = found
    if question.decimals is not None and question.decimals < 3:
        return [as_thousands]
    if not in_range(as_thousands, question):
        return [as_decimals]
    return found if in_range(as_decimals, question) and as_decimals % 1 else [as_thousands]


def in_range(number: float, question: Question) -> bool:
    low, high = question.minimum, question.maximum
    return (low is None or number >= low) and (high is None or number <= high)


def is_too_fine(number: float, question: Question) -> bool:
    return question.decimals is not None and round(number, question.decimals) != number


def as_typed(number: float, decimal_mark: str) -> str:
    """
    >>> as_typed(25.0, ","), as_typed(1e-7, ",")
    ('25', '0,0000001')
    """
    return f"{Decimal(repr(number)).normalize():f}".replace(".", decimal_mark)


def _bare(typed: str, unit: str) -> str:
    text, unit = (unicodedata.normalize("NFKC", one).casefold().strip() for one in (typed, unit))
    text = text.removesuffix(unit).removeprefix(unit).strip().translate(SIGNS)
    # Only between thousands, since "1 2" is not twelve.
    return re.sub(r"(?<=\d)[ '’](?=\d{3}(?!\d))", "", text)


def _parse(text: str) -> float | None:
    if not 0 < sum(map(str.isdecimal, text)) <= MOST_DIGITS or not NUMBER.fullmatch(text):
        return None
    return float(text.replace(",", "")) + 0.0  # Adding zero turns -0 into 0.
