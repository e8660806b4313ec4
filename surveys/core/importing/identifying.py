"""Columns that could identify a person."""

import re

import pandas as pd

from surveys.core.tables.spelling import fold

# The whole name, or all of it but a word like "recipient" or "what is your".
IDENTIFYING_NAME = re.compile(
    r"(.* (your|recipient) |(your|recipient|respondent|participant|contact|home) )?"
    r"((first|last|full|sur|given|family|user|nick) ?)?"
    r"(name|ip( ?addr(ess)?)?|e ?mail( ?address)?|(tele|cell )?phone( number)?|mobile( number)?"
    r"|(street )?address|zip( ?code)?|post(al)? ?code|city|location.*|lat(itude)?( .*)?"
    r"|long(itude)?( appx.*)?|lng|date of birth|birth ?(date|day)|dob|worker ?id|token|refurl"
    r"|external ?(data ?)?reference|redcap survey identifier|custom data( \d+)?)"
)
IDENTIFYING_CELL = re.compile(
    r"[^@\s]+@[^@\s]+\.\w+|(\d{1,3}\.){3}\d{1,3}|([0-9a-f]{0,4}:){3,7}[0-9a-f]{0,4}", re.IGNORECASE
)


def name_words(name: str) -> str:
    """
    >>> name_words("RecipientFirstName"), name_words("Answer.e-mail_address?")
    ('recipient first name', 'e mail address')
    """
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name[:300].removeprefix("Answer."))
    return " ".join(re.findall(r"[^\W_]+", fold(spaced)))


def identifies(column: pd.Series, wording: str = "") -> bool:
    """By its name or wording, or because it holds e-mail or IP addresses."""
    sample = [cell for cell in column.head(500).unique() if cell]
    if any(IDENTIFYING_CELL.fullmatch(cell[:300]) for cell in sample):
        return True
    # "I like my name" rated from 1 to 5 identifies nobody.
    if sample and all(len(cell) == 1 and cell.isdigit() for cell in sample):
        return False
    return any(IDENTIFYING_NAME.fullmatch(name_words(text)) for text in (str(column.name), wording))
