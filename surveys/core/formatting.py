"""Researchers' wording as HTML. Everything that participants read of theirs passes through here."""

import re
from collections.abc import Callable, Mapping
from functools import cache, lru_cache
from html import escape, unescape
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import quote, unquote

from surveys.core.piping import PIPE, fill

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

# Up to the path, so that an answer can choose neither the scheme nor the site.
LINK_ADDRESS = re.compile(r'(href="https?://[^"/?#]+[/?#])([^"]*)')
MARKS = re.compile(r"https?://[^\s<>]*[\w/]|[\\`*_\[\]<>&|~]|^[-+#=:]", re.MULTILINE)
LIST_NUMBER = re.compile(r"^(\d+)([.)])", re.MULTILINE)
# Most wording has none of these, and so need not wait for the parser to load.
MAY_BE_FORMATTED = re.compile(r"[\\`*_\[<&~@%\n\r\0]|//|xn--")
TAG = re.compile(r"<[^>]*>")
NEW_TAB = {"target": "_blank", "rel": "noreferrer"}
PICTURE_SCHEME = "picture:"
MAX_NAME_CHARACTERS = 80
# What `as_html` leaves for `show_pictures`: a name and an alt text, both escaped.
PICTURE_PLACE = re.compile(r'<span class="picture-place" title="([^"]*)">([^<]*)</span>')
# The alt text of a place that has none of its own.
UNDESCRIBED = "Picture"


class ShownPicture(NamedTuple):
    address: str
    alt: str
    width: int
    height: int


@lru_cache(maxsize=8192)
def as_html(text: str, markdown: bool, *, inline: bool = False) -> str:
    """Safe HTML, in which pipes and pictures are still to be filled in.

    With `inline`, one line stays a phrase, so that the label "1. Never" does not start a list.

    >>> as_html("Be *calm* <b>", True), as_html("Be *calm* <b>", False, inline=True)
    ('<p>Be <em>calm</em> &lt;b&gt;</p>', 'Be *calm* &lt;b&gt;')
    """
    text = re.sub(r"\r\n?", "\n", text)
    if markdown:
        is_phrase = inline and "\n" not in text.strip()
        return str((_parser().renderInline if is_phrase else _parser().render)(text)).strip()
    paragraphs = [text] if inline else re.split(r"\n{2,}", text)
    lines = [escape(paragraph).replace("\n", "<br>") for paragraph in paragraphs]
    return lines[0] if inline else "\n\n".join(f"<p>{line}</p>" for line in lines)


def as_text(text: str, markdown: bool) -> str:
    """Without its formatting, for places that take none, such as a drop-down list.

    >>> as_text("A **big** [dog](https://example.org) & me", True)
    'A big dog & me'
    """
    if not markdown:
        return text
    if not MAY_BE_FORMATTED.search(text):
        return text.strip()
    return unescape(TAG.sub("", as_html(text, markdown, inline=True)))


def as_markdown(text: str, *, inline: bool = False) -> str:
    r"""Markdown that looks as this plain text did. Most texts need no change.

    >>> as_markdown("Yes (really)."), as_markdown("1. Be *calm*")
    ('Yes (really).', '1\\. Be \\*calm\\*')
    """
    # A word joiner, which cannot be seen, keeps braces from becoming a pipe.
    unpiped = PIPE.sub(lambda pipe: f"{{\u2060{pipe[0][1:]}", text)
    if _look(as_html(unpiped, True, inline=inline)) == _look(
        as_html(unpiped, False, inline=inline)
    ):
        return unpiped
    lines = "\n".join(line.strip() for line in unpiped.splitlines())
    return LIST_NUMBER.sub(r"\1\\\2", MARKS.sub(_escaped, lines))


def _escaped(mark: re.Match[str]) -> str:
    """An address is fenced off whole, since a backslash within it would be shown."""
    return f"<{mark[0]}>" if len(mark[0]) > 1 else f"\\{mark[0]}"


def _look(html: str) -> str:
    """Leaves aside spacing, the outermost paragraph, and that a bare address becomes a link."""
    html = re.sub(r"<a [^>]*>|</a>|\s+", "", html.replace("</p>", "<br><br>").replace("<p>", ""))
    return unescape(re.sub(r"^(<br>)+|(<br>)+$", "", html).replace("<", "\0"))


def fill_html(html: str, value_of: Callable[[str], str]) -> str:
    """Pipe answers into the result of `as_html`. They come after the Markdown, so stay text.

    >>> fill_html("<p>Hello, {{name}}</p>", {"name": "*Al* <b>"}.__getitem__)
    '<p>Hello, *Al* &lt;b&gt;</p>'
    """
    if "{{" not in html and "%7B%7B" not in html:
        return html

    def fill_address(link: re.Match[str]) -> str:
        path = link[2].replace("%7B%7B", "{{").replace("%7D%7D", "}}")
        return link[1] + fill(path, lambda key: quote(value_of(key), safe=""))

    return fill(LINK_ADDRESS.sub(fill_address, html), lambda key: escape(value_of(key)))


def pictures_in(text: str) -> dict[str, str]:
    """The alt text of each picture that this Markdown shows, by name.

    >>> pictures_in("![A *red* door](picture:Door) ![](picture:key) `![](picture:code)`")
    {'door': 'A red door', 'key': ''}
    """
    places = PICTURE_PLACE.findall(as_html(text, True)) if PICTURE_SCHEME in text else []
    return {unescape(name): "" if alt == UNDESCRIBED else unescape(alt) for name, alt in places}


def show_pictures(html: str, pictures: Mapping[str, ShownPicture]) -> str:
    """Put pictures into the result of `as_html`. The wording's alt text comes before their own."""

    def show(place: re.Match[str]) -> str:
        if not (picture := pictures.get(unescape(place[1]))):
            return place[0]
        alt = escape(picture.alt) if place[2] == UNDESCRIBED else place[2]
        size = f'width="{picture.width}" height="{picture.height}"'
        return f'<img class="picture" src="{picture.address}" alt="{alt}" {size}>'

    return PICTURE_PLACE.sub(show, html) if pictures else html


@cache
def _parser() -> "MarkdownIt":
    from linkify_it import LinkifyIt
    from markdown_it import MarkdownIt

    class Addresses(LinkifyIt):
        """A bare name must start with "www.", since "datei.py" is a site's name too."""

        def match(self, text: str) -> list[Any]:
            found = super().match(text) or ()
            return [one for one in found if one.schema or one.raw.lower().startswith("www.")]

    parser = MarkdownIt("js-default", {"html": False, "linkify": True, "breaks": True})
    parser.linkify = Addresses()
    parser.core.ruler.push("fit_the_page", _fit_the_page)
    parser.add_render_rule("link_open", _open_in_new_tab)
    parser.add_render_rule("image", _picture_place)
    # A wide table scrolls by itself, and the keyboard can reach it.
    parser.add_render_rule("table_open", lambda *_: '<div class="scroll" tabindex="0"><table>')
    parser.add_render_rule("table_close", lambda *_: "</table></div>")
    return parser


def _fit_the_page(state: Any) -> None:
    """The page has its own first heading, and its security policy allows no inline style."""
    for token in state.tokens:
        if token.type in ("heading_open", "heading_close") and token.tag == "h1":
            token.tag = "h2"
        if style := token.attrs.pop("style", None):
            token.attrs["class"] = style.replace("text-align:", "align-")


def _open_in_new_tab(renderer: Any, tokens: Any, index: int, options: Any, env: Any) -> str:
    """A link must not take anyone out of the survey."""
    tokens[index].attrs |= NEW_TAB
    return str(renderer.renderToken(tokens, index, options, env))


def _picture_place(renderer: Any, tokens: Any, index: int, options: Any, env: Any) -> str:
    """A picture on another site becomes a link, as loading it would tell that site who came."""
    address = tokens[index].attrs["src"]
    inside = renderer.renderInline(tokens[index].children or [], options, env)
    alt = " ".join(TAG.sub("", inside).split())
    if address.startswith(PICTURE_SCHEME):
        name = escape(unquote(address.removeprefix(PICTURE_SCHEME)).lower())
        return f'<span class="picture-place" title="{name}">{alt or UNDESCRIBED}</span>'
    if not address.lower().startswith(("http://", "https://")):
        return alt
    link = tokens[index].copy(attrs={"href": address} | NEW_TAB)
    return f"<a{renderer.renderAttrs(link)}>{alt or escape(address)}</a>"
