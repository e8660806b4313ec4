"""A text of the survey as Markdown, with its pipes and pictures, and a note of what it loses."""

import hashlib
import re
from collections.abc import Callable
from html import unescape

from surveys.core.labels import shorten
from surveys.core.qualtrics.escaping import PICTURE_MARK, PIPE_MARK, PRIVATE, unpiped
from surveys.core.qualtrics.loose import text
from surveys.core.qualtrics.markup import Converted, to_markdown, to_text
from surveys.core.qualtrics.pipes import PIPE, merge_loop, read_pipe
from surveys.core.qualtrics.report import Entry, Topic, Unsupported
from surveys.core.qualtrics.state import State

EMBEDDED_FILE = re.compile(r"data:[\w/+.-]{1,40};base64,[A-Za-z0-9+/=\s]+")
TAG = re.compile(r"<[A-Za-z/][^<>]*>")
GAP = "[…]"
SCRIPT = "PerSense runs no scripts. Check that the study works without this one."


def read_wording(state: State, entry: Entry, given: object, *, inline: bool = False) -> str:
    html, pipes = _with_marks(state, given)
    if not html.strip():
        return ""
    found = to_markdown(html, inline=inline)
    _report(entry, found)
    pictures = [_picture(state, entry, *one) for one in found.pictures]
    markdown = _unmark(found.markdown, PICTURE_MARK, pictures.__getitem__)
    return _unmark(markdown, PIPE_MARK, lambda index: _pipe_or_gap(state, entry, pipes[index]))


def read_value(state: State, entry: Entry, given: object) -> str:
    """Plain text that may pipe in answers. Raises `Unsupported` if a pipe cannot be kept."""
    html, pipes = _with_marks(state, given)
    if re.search(r"<(img|video|audio|iframe)\b", html, re.I):
        raise Unsupported("a picture or a recording")
    if TAG.search(html):
        entry.change(Topic.FORMATTING, "A value holds HTML, and is now plain text.")
    plain = to_text(html) if TAG.search(html) else unescape(html).strip()
    return _unmark(unpiped(plain), PIPE_MARK, lambda index: read_pipe(state, entry, pipes[index]))


def summary(given: object, most: int = 60) -> str:
    """The start of a text, by which its author will know it."""
    return shorten(to_text(EMBEDDED_FILE.sub("", text(given))[:3000]), most)


def _with_marks(state: State, given: object) -> tuple[str, list[str]]:
    html = merge_loop(state, EMBEDDED_FILE.sub(_digest, text(given)))
    state.spend(len(html))
    pipes: list[str] = []

    def mark(pipe: re.Match[str]) -> str:
        pipes.append(pipe[0])
        return f"{PIPE_MARK}{len(pipes) - 1}{PIPE_MARK}"

    return PIPE.sub(mark, PRIVATE.sub("", html)), pipes


def _digest(file: re.Match[str]) -> str:
    return f"data:{hashlib.sha256(file[0].encode()).hexdigest()}"


def _unmark(marked: str, mark: str, value_of: Callable[[int], str]) -> str:
    return re.sub(f"{mark}(\\d+){mark}", lambda found: value_of(int(found[1])), marked)


def _pipe_or_gap(state: State, entry: Entry, pipe: str) -> str:
    try:
        return read_pipe(state, entry, pipe)
    except Unsupported as what:
        entry.lose(Topic.PIPING, f"It pipes in {what}. The wording has {GAP} there.")
        return GAP


def _picture(state: State, entry: Entry, address: str, description: str) -> str:
    name = state.pictures.setdefault(address, f"picture-{len(state.pictures) + 1}")
    if PIPE_MARK in address:
        del state.pictures[address]
        state.pictures[name] = name
        entry.lose(Topic.PIPING, f"Piped text chose its picture. Now all see the same, {name}.")
    is_elsewhere = address and not address.startswith("data:") and PIPE_MARK not in address
    origin = f" Its address in Qualtrics: {shorten(address, 300)}" if is_elsewhere else ""
    entry.change(Topic.PICTURE, f"Upload the picture {name}.{origin}")
    described = re.sub(f"{PIPE_MARK}\\d+{PIPE_MARK}|[\\[\\]\\\\{{}}|*`<]", " ", description)
    return f"![{' '.join(described.split())}](picture:{name})"


def _report(entry: Entry, found: Converted) -> None:
    if found.has_script:
        entry.lose(Topic.SCRIPT, SCRIPT)
    if found.is_underlined:
        entry.mention(Topic.FORMATTING, "Underlining is shown as italics.")
    if found.lost:
        entry.change(Topic.FORMATTING, f"The wording is shown without {', '.join(found.lost)}.")
    for address in found.media:
        if address:
            detail = f"What played within the page is now a link to {shorten(address, 300)}"
            entry.change(Topic.MEDIA, detail)
        else:
            entry.lose(Topic.MEDIA, "A recording, drawing or embedded page is not shown.")
