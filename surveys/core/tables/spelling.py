"""What one cell says, however it was typed."""

import math
import re
import unicodedata
from decimal import Decimal

from surveys.core.spreadsheet import as_text

# How R, pandas, SPSS, SAS, spreadsheets and LimeSurvey write an empty cell.
NO_VALUE = frozenset({"", "na", "n/a", "nan", "<na>", "null", ".", "#n/a", "#null!"})
PLAIN_NUMBER = re.compile(r"[-+]?(?:[0-9]+[.,]?[0-9]*|[.,][0-9]+)(?:[eE][-+]?[0-9]{1,3})?")
# 1,234 is a thousand to some and little more than one to others.
AMBIGUOUS_COMMA = re.compile(r"[-+]?[1-9][0-9]{0,2},[0-9]{3}")
LOOKALIKES = str.maketrans("’‘“”−–", "''\"\"--")


def clean(cell: str) -> str:
    """Drop stray spaces, and the apostrophe that keeps a formula from running.

    >>> clean(" '=1+1 "), clean("'tis")
    ('=1+1', "'tis")
    """
    cell = cell.replace("\0", "")
    if not cell.isascii():
        cell = unicodedata.normalize("NFC", cell).replace("\xa0", " ").strip("\ufeff\u200b ")
    cell = cell.strip()
    return cell[1:].strip() if cell[:1] == "'" and as_text(cell[1:]) == cell else cell


def fold(text: str) -> str:
    """A form to compare by: letter case, spacing and typographic variants make no difference."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).translate(LOOKALIKES)
    return " ".join(text.casefold().split())


def canonical(text: str) -> str:
    """`fold`, with every spelling of a number made the same.

    >>> [canonical(cell) for cell in ("4.0", "4,0", "+04", "-2,50", " Very  Good", "1,234")]
    ['4', '4', '4', '-2.5', 'very good', '1,234']
    """
    if text.isascii() and text.isdigit() and text[0] != "0":
        return text
    text = fold(text)
    if as_number(text) is None:
        return text
    digits = f"{Decimal(text.replace(',', '.')):zf}"
    return digits.rstrip("0").rstrip(".") if "." in digits else digits


def as_number(text: str) -> float | None:
    """The finite number that a folded cell holds beyond doubt, if any."""
    if not PLAIN_NUMBER.fullmatch(text) or AMBIGUOUS_COMMA.fullmatch(text):
        return None
    number = float(text.replace(",", "."))
    return number if math.isfinite(number) else None
