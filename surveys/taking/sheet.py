"""One page as one person has it, and its HTML pieces, which are rendered once per version."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import groupby, zip_longest
from typing import Any

from django.template.loader import render_to_string
from django.utils.functional import cached_property
from django.utils.safestring import mark_safe

from surveys.core.flow import Flow
from surveys.core.formatting import as_text, fill_html
from surveys.core.question import Question
from surveys.core.route import Route, VersionLayout
from surveys.core.sections import Group
from surveys.core.values import Value
from surveys.taking.caching import layout_cache
from surveys.web.languages import gettext as _

# Marks where per-person content goes in a cached piece. Escaped text cannot contain it.
GAP = mark_safe("<gap>")
FIELD_PREFIX, DECLINE_PREFIX, GROUP_PREFIX = "q-", "no-", "group-"


def field_name(question: Question) -> str:
    return FIELD_PREFIX + question.key


@dataclass
class Sheet:
    route: Route
    page: int
    # What is shown in place of the route's own answers, by position.
    overrides: Mapping[int, Value] = field(default_factory=dict)
    # By the key of a question or a group.
    errors: Mapping[str, str] = field(default_factory=dict)
    # For a limited link, to which no pipe may repeat an earlier answer.
    conceals: bool = False

    def __post_init__(self) -> None:
        self.layout, self.positions = self.route.layout, self.route.pages[self.page]

    def value(self, position: int) -> Value:
        return self.overrides.get(position) or self.route.flow.value_at(position)

    @cached_property
    def runs(self) -> list[tuple[Group | None, list[int]]]:
        """Each group with its rows, and each run of single questions. Boxes are left out."""
        questions = self.layout.questions
        asked = (position for position in self.positions if not questions[position].box_for)
        runs = groupby(asked, lambda position: questions[position].group)
        return [(self.layout.questionnaire.groups_by_key.get(key), list(run)) for key, run in runs]

    @cached_property
    def boxes(self) -> dict[int, list[int]]:
        """The boxes beside options, by the position of their question."""
        boxes: dict[int, list[int]] = {}
        for position in self.positions:
            if option := self.layout.questions[position].box_for:
                owner = self.layout.questionnaire.positions[option.key]
                boxes.setdefault(owner, []).append(position)
        return boxes

    def error(self, position: int) -> str:
        return self.errors.get(self.layout.questions[position].key, "")

    def plain(self, wording: str) -> str:
        """For a message. Its pipes are filled when the message is shown."""
        return as_text(wording, self.layout.questionnaire.markdown)

    def render(self, template: str, position: int, *contents: str, **state: Any) -> str:
        """A template about one question, with the HTML of `contents` in its gaps.

        `state` is cached, so whatever the person typed belongs in `contents`.
        """
        return self.join(render_pieces(self.layout, template, position, **state), *contents)

    def join(self, pieces: list[str], *contents: str) -> str:
        if self.layout.questionnaire.looks_back:
            pieces = [piped(piece, self.route.flow, conceals=self.conceals) for piece in pieces]
        if len(pieces) == 1:
            return pieces[0]
        return "".join(a + b for a, b in zip_longest(pieces, contents, fillvalue=""))


def piped(html: str, flow: Flow, *, conceals: bool) -> str:
    def value_of(key: str) -> str:
        if conceals and key not in flow.questionnaire.impersonal_keys:
            return _("[your earlier answer]")
        return flow.answer_to(key).text

    return fill_html(html, value_of) if flow.questionnaire.markdown else html


@layout_cache(maxsize=65536)
def render_pieces(layout: VersionLayout, template: str, position: int, **state: Any) -> list[str]:
    """What stands between the template's gaps."""
    question = layout.questions[position]
    context = {
        "questionnaire": layout.questionnaire,
        "question": question,
        "group": layout.questionnaire.group_of(question),
        "id": str(position),
        "name": field_name(question),
        "gap": GAP,
    }
    return render_to_string(f"taking/controls/{template}.html", context | state).split(GAP)
