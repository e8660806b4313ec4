"""Fitting people's own text into a chart, a menu or an error message."""


def shorten(text: str, most: int = 60) -> str:
    """The text on one line of at most `most` characters, ending in an ellipsis if it was cut.

    >>> shorten("I am the  life of the party", 15)
    'I am the life…'
    """
    # A cell can be huge, so only its start is read.
    text = " ".join(text[: 4 * most].split())
    return text if len(text) <= most else text[: most - 1].rstrip() + "…"


def short_wording(text: str, key: str, most: int = 70, *, quoted: bool = False) -> str:
    """A question's wording. If it is cut, its key follows, because others may begin alike.

    >>> short_wording("How much do you trust these people? – Doctors", "Q4_1", 30)
    'How much do you tru… – Doctors (Q4_1)'
    """
    short = shorten(text, most)
    is_cut = short != shorten(text, most + 2)
    stem, dash, row = text.rpartition(" – ")
    if is_cut and dash:
        # The rows of a matrix differ only at the end.
        row = shorten(row, 2 * most // 3)
        short = shorten(stem, most - len(row) - len(dash)) + dash + row
    short = f"“{short}”" if quoted else short
    return f"{short} ({shorten(key, most)})" if is_cut and key != text else short
