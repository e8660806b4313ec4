"""HTML to Markdown. markdownify does the work; this tidies what Qualtrics's editor writes."""

import re
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote

from bs4 import BeautifulSoup, Tag
from markdownify import MarkdownConverter

from surveys.core.qualtrics import emphasis
from surveys.core.qualtrics.escaping import PICTURE_MARK, PIPE_MARK, disguised, revealed
from surveys.core.qualtrics.loose import count
from surveys.core.qualtrics.styles import (
    has_colours,
    is_hidden,
    is_struck,
    is_unreadable,
)

MEDIA = ("video", "audio", "iframe", "embed", "object", "svg", "canvas")
CONTROLS = ("button", "input", "select", "textarea")
UNSEEN = ("script", "style", "title", "xml", "noscript", "template")
PLACED_BY_HAND = re.compile(r"position\s*:\s*(absolute|fixed)", re.I)
BACKGROUND_PICTURE = re.compile(r"background[^;]{0,200}url\(", re.I)
# markdownify would run these into their neighbours.
BLOCKS = ("center", "pre", "dl", "dt", "dd", "details", "summary", "form", "option", "address")
MAX_SPAN = 100
TABLE_PARTS = ("thead", "tbody", "tfoot", "tr", "td", "th")
ADDRESS = re.compile(r"(https?:|mailto:|tel:)", re.I)
LIST_MARK = re.compile(r"\A(?:(\d+)\.|-)")
PIPED_SITE = re.compile(f"\\w+:/*[^/?#]*{PIPE_MARK}")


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
    soup, found = _parsed(html), Converted()
    _inspect(soup, found)
    _drop_unreadable(soup, found)
    _straighten(soup, inline)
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
    # Struck runs that meet are one.
    markdown = emphasis.written(markdown.replace("~~~~", ""), keep_whole=not inline)
    found.markdown = revealed(markdown, inline=inline)
    return found


def to_text(html: str) -> str:
    soup = _parsed(html)
    for tag in soup.find_all(["br", "p", "div", "li", "td"]):
        tag.insert(0, " ")
    return " ".join(soup.get_text().split())


def _parsed(html: str) -> BeautifulSoup:
    # Browsers take Word's <![endif]> for a comment. Python's parser does so only with a space.
    return BeautifulSoup(f"<div>{html}</div>".replace("<![", "<! ["), "html.parser")


def _inspect(soup: BeautifulSoup, found: Converted) -> None:
    """Note what will be lost, and remove what participants never saw."""
    for tag in soup.find_all(True):
        style = str(tag.get("style", ""))
        has_handler = any(name.startswith("on") and tag[name] for name in tag.attrs)
        found.has_script |= tag.name == "script" or has_handler
        found.is_underlined |= tag.name == "u" or "underline" in style
        losses = {
            "colours": has_colours(tag) and bool(tag.get_text().strip()),
            "a style sheet": tag.name == "style",
            "buttons or boxes": tag.name in CONTROLS,
            "hand-made positions": bool(PLACED_BY_HAND.search(style)),
            "a table's merged cells": bool(tag.attrs.keys() & {"rowspan", "colspan"}),
            "parts that start hidden": is_hidden(tag),
            "a background picture": bool(BACKGROUND_PICTURE.search(style)),
            "a list's letters": tag.name == "ol"
            and (tag.get("type", "1") != "1" or bool(re.search("-(alpha|latin|roman)", style))),
        }
        found.lost |= dict.fromkeys(name for name, is_lost in losses.items() if is_lost)
        if tag.name in UNSEEN or is_hidden(tag):
            tag.extract()


def _drop_unreadable(soup: BeautifulSoup, found: Converted) -> None:
    """Authors hide spacers, and traps for bots, in white or tiny letters."""
    texts = [text for text in soup.strings if text.strip()]
    unreadable = [text for text in texts if is_unreadable(text)]
    if unreadable and len(unreadable) == len(texts):
        # Rather a survey with a dark look.
        found.lost["its white or tiny letters"] = None
    elif unreadable:
        found.lost["text that was white or too small to read"] = None
        for text in unreadable:
            text.replace_with(" ")


def _straighten(soup: BeautifulSoup, inline: bool) -> None:
    """Into the shapes that Markdown has."""
    for tag in soup.find_all(["colgroup", "col"]):
        tag.unwrap()
    for table in soup.find_all("table"):
        # Such tables only arrange the page.
        if inline or table.find("table") or len(table.find_all(["td", "th"])) == 1:
            for tag in (table, *table.find_all(TABLE_PARTS)):
                if tag is table or tag.find_parent("table") is None:
                    tag.name = "div"
        else:
            _square(soup, table)
    for tag in soup.find_all(["ul", "ol"]):
        if tag.parent and tag.parent.name in ("ul", "ol"):
            (tag.find_previous_sibling("li") or tag.parent).append(tag)
    for tag in soup.find_all([*BLOCKS, *(("ul", "ol", "blockquote") if inline else ())]):
        tag.name = "div"


def _square(soup: BeautifulSoup, table: Tag) -> None:
    """Markdown's first row is the head, and cells beyond its width are dropped."""
    for caption in table.find_all("caption"):
        table.insert_before(caption)
    for tag in table.find_all(["thead", "tbody", "tfoot"]):
        tag.unwrap()
    rows = table.find_all("tr")
    widths = [
        sum(min(count(cell.get("colspan")), MAX_SPAN) or 1 for cell in row.find_all(["td", "th"]))
        for row in rows
    ]
    if rows:
        rows[0].extend([soup.new_tag("td") for _ in range(max(widths) - widths[0])])


class _Converter(MarkdownConverter):
    def __init__(self, found: Converted, inline: bool) -> None:
        strip = [*emphasis.TAGS, "s", "del", "code", "kbd", "samp", *["hr"] * inline]
        super().__init__(bullets="-", strip=strip, table_infer_header=True, autolinks=False)
        self.found = found
        self.marked_otherwise: set[int] = set()

    def process_text(self, el: Any, parent_tags: set[str]) -> str:
        text = super().process_text(el, parent_tags - {"_noformat"})  # type: ignore[misc]
        text = re.sub(r"\s+", " ", text)
        if (words := text.strip()) and is_struck(el):
            text = text.replace(words, f"~~{words}~~")
        return emphasis.marked(text, el)

    def escape(self, text: str, parent_tags: set[str]) -> str:
        text = disguised(text)
        for mark in "|" * ("table" in parent_tags) + "[]" * ("a" in parent_tags):
            text = text.replace(disguised(mark), f"\\{mark}")
        return text

    def convert_hN(self, n: int, el: Tag, text: str, parent_tags: set[str]) -> str:
        """As a bold paragraph: authors pick a level for its size, which misleads screen readers."""
        return str(self.convert_p(el, text, parent_tags))  # type: ignore[attr-defined]

    def convert_li(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        """Markdown joins neighbouring lists unless their marks differ."""
        item = str(super().convert_li(el, text, parent_tags))  # type: ignore[misc]
        if el.parent is None or not (before := _list_before(el.parent)):
            return item
        if id(before) in self.marked_otherwise:
            return item
        self.marked_otherwise.add(id(el.parent))
        return LIST_MARK.sub(lambda mark: f"{mark[1]})" if mark[1] else "+", item)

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


def _list_before(listing: Tag) -> Tag | None:
    """The list of the same kind and depth that ends just before this one, with no words between."""
    text = listing.find_previous(string=re.compile(r"\S"))
    lists = text.find_parents(listing.name) if text else ()
    return next((one for one in lists if one.find_parent("li") is listing.find_parent("li")), None)


def _link(text: str, address: str) -> str:
    parts = (quote(part, safe="%/:?#@!$&+,;=") for part in address.split(PIPE_MARK))
    return f"[{text}]({PIPE_MARK.join(parts)})"
