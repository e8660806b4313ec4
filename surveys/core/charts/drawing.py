"""What all shapes share: colours, number formats, scales and escaped SVG elements."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

from surveys.core.labels import shorten

Format = Callable[[float], str]

# The light theme, for downloads. In a page, base.css recolours each tone by its class.
TONES = {
    "ink": "#1c2130",
    "soft": "#566074",
    "rule": "#dfe2ea",
    "paper": "#ffffff",
    "accent": "#3f51c7",
    "baseline": "#98a0b3",
    "good": "#147a52",
    "warn": "#9a5b00",
    "bad": "#b3352c",
    "trait-o": "#7a4cc9",
    "trait-c": "#1f6fb8",
    "trait-e": "#b25a00",
    "trait-a": "#147a62",
    "trait-n": "#bd3a63",
}
TRAIT_TONES = [tone for tone in TONES if tone.startswith("trait-")]
DOWNLOAD_WIDTH = 720
NOT_ALLOWED_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@dataclass(frozen=True)
class Chart:
    title: str
    summary: str
    header: Sequence[str]
    rows: Sequence[Sequence[Any]]
    marks: str
    height: float
    legend: Sequence[tuple[str, str]] = ()  # name and tone

    def svg(self, *, standalone: bool = False) -> str:
        """Inline it fills its container. Standalone it has a width, a title and a legend."""
        body, height = self.marks, self.height
        if standalone:
            heading = text(16, 26, shorten(self.title, 85), "ink", font_size=16, font_weight=600)
            for row, (name, tone) in enumerate(self.legend):
                heading += rect(16, 40 + 18 * row, 10, 10, tone) + text(32, 49 + 18 * row, name)
            top = 44 + 18 * len(self.legend)
            size = {"x": 16, "y": top, "width": DOWNLOAD_WIDTH - 32, "height": height}
            inner = element("svg", body, overflow="visible", **size)
            body = rect(0, 0, "100%", "100%", "paper") + heading + inner
            height += top + 12
        return element(
            "svg",
            body,
            xmlns="http://www.w3.org/2000/svg",
            width=DOWNLOAD_WIDTH if standalone else "100%",
            height=height,
            role="img",
            aria_label=f"{self.title}. {self.summary}",
            font_family="Inter, system-ui, sans-serif",
            font_size=13,
        )


@dataclass(frozen=True)
class Scale:
    low: float
    high: float
    start: float
    stop: float

    def __call__(self, value: float) -> float:
        share = (value - self.low) / ((self.high - self.low) or 1)
        return self.start + min(max(share, 0), 1) * (self.stop - self.start)


def percent(value: float) -> str:
    return f"{value:z.0%}"


def decimal(value: float) -> str:
    return f"{value:z.2f}"


def whole(value: float) -> str:
    return f"{value:z,.0f}"


def tone_of_trait(key: str, position: int = 0) -> str:
    """Each of the Big Five keeps its colour everywhere. Other traits take one by position."""
    named = f"trait-{key.lower()}"
    return named if named in TONES else TRAIT_TONES[position % len(TRAIT_TONES)]


def known(value: float | None) -> bool:
    return value is not None and math.isfinite(value)


def round_ticks(values: Iterable[float], count: int = 4) -> list[float]:
    """Round numbers that span the values.

    >>> round_ticks([0, 73])
    [0, 20, 40, 60, 80]
    """
    finite = [value for value in values if known(value)] or [0]
    low, high = min(finite), max(finite)
    rough = ((high - low) or abs(high) or 1) / count
    magnitude = 10 ** math.floor(math.log10(rough))
    step = next(factor * magnitude for factor in (1, 2, 5, 10) if factor * magnitude >= rough)
    first = math.floor(low / step + 1e-9)
    last = max(math.ceil(high / step - 1e-9), first + 1)
    return [round(tick * step, 10) for tick in range(first, last + 1)]


def across(position: float) -> str:
    return f"{position:.2f}%"


def safe(words: Any) -> str:
    return escape(NOT_ALLOWED_IN_XML.sub("", str(words)))


def element(tag: str, body: str = "", **attributes: Any) -> str:
    """`body` is markup; attribute values are escaped."""
    written = "".join(
        f" {name.rstrip('_').replace('_', '-')}="
        f'"{round(value, 2) if isinstance(value, float) else safe(value)}"'
        for name, value in attributes.items()
    )
    return f"<{tag}{written}>{body}</{tag}>"


def filled(tag: str, tone: str, body: str = "", **attributes: Any) -> str:
    return element(tag, body, fill=TONES[tone], class_=f"fill-{tone}", **attributes)


def text(x: Any, y: float, words: str, tone: str = "soft", **attributes: Any) -> str:
    return filled("text", tone, safe(words), x=x, y=y, **attributes)


def rect(x: Any, y: float, width: Any, height: Any, tone: str, tip: str = "", **more: Any) -> str:
    title = element("title", safe(tip)) if tip else ""
    return filled("rect", tone, title, x=x, y=y, width=width, height=height, **more)


def line(x1: Any, y1: float, x2: Any, y2: float, tone: str = "rule", **more: Any) -> str:
    ends = {"x1": x1, "y1": y1, "x2": x2, "y2": y2}
    return element("line", stroke=TONES[tone], class_=f"stroke-{tone}", **ends, **more)
