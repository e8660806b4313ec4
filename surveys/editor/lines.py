"""A question's options, or its rows, as the lines of a list in its form."""

from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from django import forms
from django.core.validators import ProhibitNullCharactersValidator
from django.utils.translation import gettext_lazy as _

FLAGS = {
    "option": {
        "declines": _("Counts as no answer"),
        "screens_out": _("Screens out"),
        "right": _("Right answer"),
        "box": _("With a text box"),
        "pinned": _("Never shuffled"),
    },
    "row": {
        "exclusive": _("Rules out the others"),
        "box": _("With a text box"),
        "pinned": _("Never shuffled"),
    },
}


@dataclass(frozen=True)
class Line:
    # An option's code, or a row's quoted key. A new line has anything else.
    code: str = ""
    label: str = ""
    # An option's condition, or the key that a row is to have.
    detail: str = ""
    flags: frozenset[str] = frozenset()
    # An option's condition, for the builder.
    tree: str = ""


def blank_lines(count: int) -> list[Line]:
    return [Line(f"+{number}") for number in range(count)]


class LinesWidget(forms.Widget):
    """Lines arrive in the order of the page, so moving one needs no renumbering."""

    def value_from_datadict(self, data: Any, files: Any, name: str) -> list[Line]:
        prefix = name.removesuffix("s")
        columns = (data.getlist(f"{prefix}_{part}") for part in ("code", "label", "detail"))
        ticked = {flag: set(data.getlist(f"{prefix}_{flag}")) for flag in FLAGS[prefix]}
        return [
            Line(code, tidy(label), tidy(detail), frozenset(f for f in ticked if code in ticked[f]))
            for code, label, detail in zip_longest(*columns, fillvalue="")
        ]


class LinesField(forms.Field):
    widget = LinesWidget

    def to_python(self, value: Any) -> list[Line]:
        ProhibitNullCharactersValidator()("".join(one.label + one.detail for one in value))
        return [line for line in value if line.label]


def tidy(text: str) -> str:
    """As it comes back from a browser, untouched."""
    return text.replace("\r\n", "\n").replace("\r", "\n").strip()
