"""Fitting people's own text into a chart, a menu or an error message."""


def shorten(text: str, most: int = 60) -> str:
    """The text on one line of at most `most` characters, ending in an ellipsis if it was cut.

    >>> shorten("I am the  life of the party", 15)
    'I am the life…'
    """
    # A cell can be huge, so only its start is read.
    text = " ".join(text[: 4 * most].split())
    return text if len(text) <= most else text[: most - 1].rstrip() + "…"
