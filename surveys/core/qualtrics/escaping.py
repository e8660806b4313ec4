"""Keeping plain text plain in Markdown, with few backslashes, so that exports stay legible.

Whether a character means something depends on its neighbours, which may lie in other HTML tags.
So the text's own punctuation is disguised until the whole wording has been put together.
"""

import re
import string

# Private characters hold the place of a pipe or a picture, around its number.
PIPE_MARK, PICTURE_MARK = "\ue010", "\ue011"
PRIVATE = re.compile("[\ue000-\ue07f]")
DISGUISES = {ord(mark): 0xE000 + ord(mark) for mark in string.punctuation}
PUNCTUATION = {disguise: mark for mark, disguise in DISGUISES.items()}
DISGUISED = re.compile("[\ue021-\ue07e]")
SYNTAX = re.compile(
    r"[\\`*]|(?<![^\W_])_|_(?![^\W_])|~(?=~)|(?<=\])[(:]|!(?=\[)|&(?=#?\w+;)|<(?=[^\s<]*[:@])"
)
PIPE_OR_SYNTAX = re.compile(r"(\{\{\w+\}\})|" + SYNTAX.pattern)
LIST_AND_QUOTE_MARKS = re.compile(r"^(?:[ >]|[-+] |\d+[.)] )*+", re.M)
# It ends before the character that would start a list, a quotation, a heading or a rule.
LINE_SYNTAX = re.compile(r"\d{1,9}(?=[.)](?:\s|$))|(?=>|(?:#+|\+|[-=]+)(?:\s|$)|[-:| ]+$)", re.M)
WORD_JOINER = "\u2060"


def escaped(text: str) -> str:
    """Plain text as Markdown, with its pipes as they are."""
    return PIPE_OR_SYNTAX.sub(lambda found: found[1] or f"\\{found[0]}", text)


def unpiped(text: str) -> str:
    """Typed braces must pipe nothing. Piping comes after the Markdown, so no backslash would do."""
    return re.sub(r"\{(?=\{)", "{" + WORD_JOINER, text)


def disguised(text: str) -> str:
    return text.translate(DISGUISES)


def revealed(markdown: str, *, inline: bool) -> str:
    """
    >>> revealed("- 1" + disguised(". *"), inline=False)
    '- 1\\\\. \\\\*'
    """
    plain = markdown.translate(PUNCTUATION)
    places = {found.start() for found in SYNTAX.finditer(plain)}
    for marks in () if inline else LIST_AND_QUOTE_MARKS.finditer(markdown):
        if found := LINE_SYNTAX.match(plain, marks.end()):
            places.add(found.end())
    for word in re.finditer(r"\S+", plain):
        # An address would become a link that ends within its pipe.
        if "/" in word[0].rpartition(PIPE_MARK)[0]:
            places.update(at for at in range(*word.span()) if plain[at] in ".:")
    shown = DISGUISED.sub(lambda one: "\\" * (one.start() in places) + plain[one.start()], markdown)
    return unpiped(shown)
