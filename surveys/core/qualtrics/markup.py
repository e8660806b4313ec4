"""HTML to Markdown. markdownify does the work; this tidies what Qualtrics's editor writes."""

import re
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote

from bs4 import BeautifulSoup, Tag
from markdownify import MarkdownConverter

from surveys.core.qualtrics import emphasis

# Private characters hold the place of a pipe or a picture, around its number.
PIPE_MARK, PICTURE_MARK = "\ue010", "\ue011"
PRIVATE = re.compile("[\ue000-\ue01f]")
MEDIA = ("video", "audio", "iframe", "embed", "object", "svg", "canvas")
CONTROLS = ("button", "input", "select", "textarea")
UNSEEN = ("script", "style", "head", "title", "xml", "noscript", "template")
HIDDEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)
PLACED_BY_HAND = re.compile(r"position\s*:\s*(absolute|fixed)", re.I)
COLOUR = re.compile(r"(?:^|;)\s*(?:background-)?color\s*:\s*([^;]+)", re.I)
PLAIN_COLOURS = re.compile(r"black|white|gr[ae]y|inherit|initial|transparent|windowtext|unset|var")
# Channels this close together read as black or grey.
GREY_SPREAD = 40
ADDRESS = re.compile(r"(https?:|mailto:|tel:)", re.I)
PIPED_SITE = re.compile(f"\\w+:/*[^/?#]*{PIPE_MARK}")
# Only what would otherwise be read as Markdown, so that wording stays legible in exports.
SYNTAX = re.compile(
    r"[\\`*]|(?<![^\W_])_|_(?![^\W_])|~(?=~)|(?<=\])\(|&(?=#?\w+;)|<(?=[^\s<]*[:@])"
)
PIPE_OR_SYNTAX = re.compile(r"(\{\{\w+\}\})|" + SYNTAX.pattern)
LINE_SYNTAX = re.compile(r"^(\s*)(?:(\d{1,9})(?=[.)](?:\s|$))|(?=>|(?:#+|\+|[-=]+)(?:\s|$)))")


@dataclass
class Converted:
    markdown: str = ""
    # The address and description of each.
    pictures: list[tuple[str, str]] = field(default_factory=list)
    media: list[str] = field(default_factory=list)
    has_script: bool = False
    is_underlined: bool = False
    # What Markdown cannot show, in words.
    lost: dict[str, None] = field(default_factory=dict)


def to_markdown(html: str, *, inline: bool = False) -> Converted:
    """
    >>> to_markdown("<div><b>Read this.<br>Then </b>go_on&nbsp;</div><p>2. Pay $5*</p>").markdown
    '**Read this.**\\n**Then** go_on\\n\\n2\\\\. Pay $5\\\\*'
    """
    soup, found = BeautifulSoup(f"<div>{html}</div>", "html.parser"), Converted()
    _inspect(soup, found)
    converter = _Converter(found, inline)
    try:
        markdown = converter.convert_soup(soup)
    except RecursionError:
        found.lost["formatting, which is nested too deeply"] = None
        markdown = converter.escape(soup.get_text(" "), set())
    # A new line is a break as it stands. Only a list's own lines keep their indent.
    indent = " ?" if soup.find("li") else " *"
    lines = (re.sub(f"^{indent}(?=[^ ])", "", line).rstrip() for line in markdown.split("\n"))
    markdown = re.sub(r"\n\n+", "\n\n", "\n".join(lines)).strip()
    if inline:
        markdown = " ".join(markdown.split())
    found.markdown = emphasis.written(markdown, keep_whole=not inline)
    return found


def escaped(text: str) -> str:
    """Plain text as Markdown, with its pipes as they are."""
    return PIPE_OR_SYNTAX.sub(lambda found: found[1] or f"\\{found[0]}", text)


def to_text(html: str) -> str:
    soup = BeautifulSoup(f"<div>{html}</div>", "html.parser")
    for tag in soup.find_all(["br", "p", "div", "li", "td"]):
        tag.insert(0, " ")
    return " ".join(soup.get_text().split())


def _inspect(soup: BeautifulSoup, found: Converted) -> None:
    """Note what will be lost, and remove what participants never saw."""
    for tag in soup.find_all(True):
        style = str(tag.get("style", ""))
        has_handler = any(name.startswith("on") and tag[name] for name in tag.attrs)
        found.has_script |= tag.name == "script" or has_handler
        found.is_underlined |= tag.name == "u" or "underline" in style
        colours = [*COLOUR.findall(style), str(tag.get("color") or tag.get("bgcolor") or "black")]
        losses = {
            "colours": any(map(_is_colourful, colours)) and bool(tag.get_text().strip()),
            "a style sheet": tag.name == "style",
            "buttons or boxes": tag.name in CONTROLS,
            "hand-made positions": bool(PLACED_BY_HAND.search(style)),
            "a table's merged cells": bool(tag.attrs.keys() & {"rowspan", "colspan"}),
            "parts that start hidden": bool(HIDDEN.search(style)),
        }
        found.lost |= dict.fromkeys(name for name, is_lost in losses.items() if is_lost)
        if tag.name in UNSEEN or HIDDEN.search(style):
            tag.extract()
    for table in soup.find_all("table"):
        # Such tables only arrange the page.
        if table.find("table") or len(table.find_all(["td", "th"])) == 1:
            for tag in (table, *table.find_all(["thead", "tbody", "tr", "td", "th"])):
                if tag is table or tag.find_parent("table") is None:
                    tag.name = "div"
    for tag in soup.find_all(["colgroup", "col"]):
        tag.unwrap()


def _is_colourful(colour: str) -> bool:
    """
    >>> [_is_colourful(one) for one in ("#c0392b", "rgb(33, 37, 41)", "#000", "red")]
    [True, False, False, True]
    """
    colour = colour.strip().lower()
    if digits := re.match(r"#([0-9a-f]{6}|[0-9a-f]{3})", colour):
        channels = list(
            bytes.fromhex(digits[1] if digits[1][3:] else re.sub("(.)", r"\1\1", digits[1]))
        )
    elif not (channels := [int(one) for one in re.findall(r"\d{1,3}", colour)[:3]]):
        return not PLAIN_COLOURS.match(colour)
    return max(channels) - min(channels) > GREY_SPREAD


class _Converter(MarkdownConverter):
    def __init__(self, found: Converted, inline: bool) -> None:
        strip = [*emphasis.TAGS, "pre", "code", "kbd", "samp"]
        if inline:
            strip += ["ul", "ol", "hr", "blockquote", "table", "tr", "td", "th"]
        super().__init__(bullets="-", strip=strip, table_infer_header=True, autolinks=False)
        self.found, self.inline = found, inline

    def process_text(self, el: Any, parent_tags: set[str]) -> str:
        text = super().process_text(el, parent_tags - {"pre", "_noformat"})  # type: ignore[misc]
        text = re.sub(r"\s+", " ", text)
        return emphasis.marked(text, el)

    def escape(self, text: str, parent_tags: set[str]) -> str:
        text = SYNTAX.sub(r"\\\g<0>", text).replace("{{", "{\\{")
        if "table" in parent_tags:
            text = text.replace("|", "\\|")
        if "a" in parent_tags:
            text = re.sub(r"[\[\]]", r"\\\g<0>", text)
        return text if self.inline else LINE_SYNTAX.sub(r"\1\2\\", text)

    def convert_hN(self, n: int, el: Tag, text: str, parent_tags: set[str]) -> str:
        """As a bold paragraph: authors pick a level for its size, which misleads screen readers."""
        return str(self.convert_p(el, text, parent_tags))  # type: ignore[attr-defined]

    def convert_sup(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return f"^{text}" if el.get_text().strip().lstrip("-").isdigit() else text

    def convert_a(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        address = str(el.get("href", "")).strip()
        if address.startswith("www."):
            address = f"https://{address}"
        if not ADDRESS.match(address) or not text.strip() or PIPED_SITE.match(address):
            if address.strip("#") and text.strip():
                self.found.lost["a link without a full address"] = None
            return text
        return text.replace(text.strip(), _link(" ".join(text.split()), address))

    def convert_img(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        self.found.pictures.append((str(el.get("src", "")), str(el.get("alt", ""))))
        return f"{PICTURE_MARK}{len(self.found.pictures) - 1}{PICTURE_MARK}"

    def convert_video(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        if el.find_parent(MEDIA):
            return ""
        sources = (str(one.get("src") or one.get("data") or "") for one in (el, *el.find_all(True)))
        address = re.sub("^//", "https://", next(filter(None, sources), ""))
        is_usable = ADDRESS.match(address) and PIPE_MARK not in address
        self.found.media.append(address if is_usable else "")
        return f" {_link(self.escape(address, {'a'}), address)} " if is_usable else ""

    convert_audio = convert_iframe = convert_embed = convert_video
    convert_object = convert_svg = convert_canvas = convert_video


def _link(text: str, address: str) -> str:
    parts = (quote(part, safe="%/:?#@!$&+,;=") for part in address.split(PIPE_MARK))
    return f"[{text}]({PIPE_MARK.join(parts)})"
