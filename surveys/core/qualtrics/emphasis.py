"""Bold and italics. HTML may wrap them around anything; Markdown only around words in a line.

So each run of text is marked by itself, and neighbours are joined before the stars are written.
"""

import re
from typing import Any

from surveys.core.qualtrics.escaping import PIPE_MARK, WORD_JOINER

ITALIC_TAGS = ("i", "em", "u")
TAGS = ("b", "strong", *ITALIC_TAGS)
BOLD_TAGS = ("b", "strong", "h1", "h2", "h3", "h4", "h5", "h6")
WEIGHT = re.compile(r"(?<![-\w])font-weight\s*:\s*(\w+)", re.I)
HEAVY = ("bold", "bolder", "600", "700", "800", "900")
SLANTED = re.compile(
    r"(?<![-\w])(font-style\s*:\s*italic|text-decoration[^;]{0,20}underline)", re.I
)
# A run opens with the private character at the index of its number of stars, and ends with END.
OPENINGS = "\ue000\ue001\ue002\ue003"
END = OPENINGS[0]
RUN = re.compile(f"([{OPENINGS[1:]}])([^{OPENINGS}]*){END}")
NEIGHBOURS = re.compile(f"{RUN.pattern}(?:([{OPENINGS[1:]}])|( +)\\1)")
# From the first letter, digit or pipe to the last.
WORDS = re.compile(f"(?:[^\\W_]|{PIPE_MARK})(?:.*(?:[^\\W_]|{PIPE_MARK}))?")


def marked(text: str, node: Any) -> str:
    words = text.strip()
    is_bold, is_italic = None, False
    for tag in node.parents if words else ():
        style = str(tag.get("style", ""))
        if is_bold is None and ((weight := WEIGHT.search(style)) or tag.name in BOLD_TAGS):
            is_bold = weight is None or weight[1].lower() in HEAVY
        is_italic |= tag.name in ITALIC_TAGS or bool(SLANTED.search(style))
    stars = 2 * bool(is_bold) + is_italic
    return text.replace(words, f"{OPENINGS[stars]}{words}{END}") if stars else text


def written(text: str, *, keep_whole: bool) -> str:
    """Without `keep_whole`, emphasis on all of the text is dropped, as it singles nothing out."""
    joins = 1
    while joins:
        text, joins = NEIGHBOURS.subn(r"\1\2\4", text)
    if not keep_whole and (run := RUN.fullmatch(text)):
        return run[2]
    return re.sub(f"[{OPENINGS}]", "", RUN.sub(_starred, text))


def _starred(run: re.Match[str]) -> str:
    """Stars between a letter and a punctuation mark do not count, so the mark stays outside."""
    before, after = run.string[run.start() - 1 : run.start()], run.string[run.end() :][:1]
    text, stars = run[2], "*" * OPENINGS.index(run[1])
    if not (before.isalnum() or after.isalnum()):
        return f"{stars}{text}{stars}"
    if not (words := WORDS.search(text)):
        return text
    start = words.start() if before.isalnum() else 0
    stop = words.end() if after.isalnum() else len(text)
    # A pipe's braces are punctuation too.
    inner = re.sub(f"^(?={PIPE_MARK})|(?<={PIPE_MARK})$", WORD_JOINER, text[start:stop])
    return f"{text[:start]}{stars}{inner}{stars}{text[stop:]}"
