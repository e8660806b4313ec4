"""What a verdict can be. Apart from the statistics, so that pages can name them cheaply."""

from enum import StrEnum


class Verdict(StrEnum):
    PREDICTABLE = "predictable"
    NO_EVIDENCE = "no evidence"
    TOO_FEW = "too few"


class Standing(StrEnum):
    """How far a verdict can be relied on."""

    FINAL = "final"
    PROVISIONAL = "provisional"  # answers may still arrive
    EXPLORATORY = "exploratory"  # options were fused after a look at the data
