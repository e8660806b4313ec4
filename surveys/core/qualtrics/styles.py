"""What a tag's own style did to the look of its text."""

import re

from bs4 import PageElement, Tag

HIDDEN = re.compile(
    r"display\s*:\s*none|visibility\s*:\s*hidden|(?<![-\w])opacity\s*:\s*0\s*(;|$)", re.I
)
COLOUR = re.compile(r"(?:^|;)\s*color\s*:\s*([^;]+)", re.I)
BACKGROUND = re.compile(r"(?:^|;)\s*background(?:-color)?\s*:\s*([^;]+)", re.I)
SIZE = re.compile(r"(?:^|;)\s*font-size\s*:\s*([^;]+)", re.I)
TINY = re.compile(r"[0-2](\.\d+)?p[xt]|0(r?em|%)?\s*$", re.I)
PLAIN_COLOURS = re.compile(
    r"black|white|gr[ae]y|inherit|initial|transparent|windowtext|unset|var|none|0"
)
# Channels this close together read as black or grey.
GREY_SPREAD = 40
NEARLY_WHITE = 245


def is_hidden(tag: Tag) -> bool:
    return tag.has_attr("hidden") or bool(HIDDEN.search(str(tag.get("style", ""))))


def has_colours(tag: Tag) -> bool:
    return tag.name == "mark" or any(map(_is_colourful, [_colour(tag), _background(tag)]))


def is_struck(text: PageElement) -> bool:
    return any(
        tag.name in ("s", "strike", "del") or "line-through" in str(tag.get("style", ""))
        for tag in text.parents
    )


def is_unreadable(text: PageElement) -> bool:
    """The nearest setting counts."""
    tags = list(text.parents)
    colour = next(filter(None, map(_colour, tags)), "")
    size = next(filter(None, (_setting(tag, SIZE) for tag in tags)), "")
    is_on_white = all(_is_white(_background(tag) or "white") for tag in tags)
    return bool(TINY.match(size)) or (_is_white(colour) and is_on_white)


def _setting(tag: Tag, pattern: re.Pattern[str], attribute: str = "") -> str:
    found = pattern.findall(str(tag.get("style", ""))) or [tag.get(attribute, "")]
    return str(found[-1]).strip().lower()


def _colour(tag: Tag) -> str:
    return _setting(tag, COLOUR, "color")


def _background(tag: Tag) -> str:
    return _setting(tag, BACKGROUND, "bgcolor")


def _is_white(colour: str) -> bool:
    return colour.startswith("white") or min(_channels(colour), default=0) >= NEARLY_WHITE


def _is_colourful(colour: str) -> bool:
    """
    >>> [_is_colourful(one) for one in ("#c0392b", "rgb(33, 37, 41)", "#000", "red", "")]
    [True, False, False, True, False]
    """
    if channels := _channels(colour):
        return max(channels) - min(channels) > GREY_SPREAD
    return bool(colour) and not PLAIN_COLOURS.match(colour)


def _channels(colour: str) -> list[int]:
    if digits := re.match(r"#([0-9a-f]{6}|[0-9a-f]{3})", colour):
        in_full = digits[1] if digits[1][3:] else re.sub("(.)", r"\1\1", digits[1])
        return list(bytes.fromhex(in_full))
    return [int(one) for one in re.findall(r"\d{1,3}", colour)[:3]]
