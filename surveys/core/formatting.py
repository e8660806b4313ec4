"""Researchers' wording as HTML. Everything that participants read of theirs passes through here."""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from html import escape, unescape
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from surveys.core.piping import fill

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

# Up to the path, so that an answer can choose neither the scheme nor the site.
LINK_ADDRESS = re.compile(r'(href="https?://[^"/?#]+[/?#])([^"]*)')
TAG = re.compile(r"<[^>]*>")


@lru_cache(maxsize=8192)
def as_html(text: str, markdown: bool, *, inline: bool = False) -> str:
    """Safe HTML, in which pipes are still to be filled.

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
    return unescape(TAG.sub("", as_html(text, markdown, inline=True))) if markdown else text


def fill_html(html: str, value_of: Callable[[str], str]) -> str:
    """Pipe answers into the result of `as_html`. They come after the Markdown, so stay text.

    >>> fill_html("<p>Hello, {{name}}</p>", {"name": "*Al* <b>"}.__getitem__)
    '<p>Hello, *Al* &lt;b&gt;</p>'
    """

    def fill_address(link: re.Match[str]) -> str:
        path = link[2].replace("%7B%7B", "{{").replace("%7D%7D", "}}")
        return link[1] + fill(path, lambda key: quote(value_of(key), safe=""))

    return fill(LINK_ADDRESS.sub(fill_address, html), lambda key: escape(value_of(key)))


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    parser = MarkdownIt("js-default", {"html": False, "linkify": True, "breaks": True})
    parser.add_render_rule("link_open", _open_in_new_tab)
    return parser


def _open_in_new_tab(renderer: Any, tokens: Any, index: int, options: Any, env: Any) -> str:
    """A link must not take anyone out of the survey."""
    tokens[index].attrs |= {"target": "_blank", "rel": "noreferrer"}
    return str(renderer.renderToken(tokens, index, options, env))
