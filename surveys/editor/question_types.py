"""The kinds of question that the editor offers, each with the settings that its form shows."""

from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext_lazy as _

from surveys.core.editing.blocks import Block
from surveys.core.history import INTERCHANGEABLE
from surveys.core.kinds import KINDS, Kind
from surveys.core.question import ROLES_OF, Role
from surveys.core.sections import GroupKind

ROLE_NAMES = {
    Role.QUESTION: _("Question to predict"),
    Role.ITEM: _("Personality item"),
    Role.DEMOGRAPHIC: _("Background or condition"),
    Role.ATTENTION: _("Attention check"),
    Role.RECORD: _("Only stored and exported"),
    Role.TEXT: _("Free text"),
    Role.DISPLAY: _("Asks nothing"),
    Role.REPEAT: _("Repeat"),
}

ASKED = ("required", "sensitive", "topic")
LIMITS = ("minimum", "maximum", "decimals", "unit")
TEXT = (*ASKED, "min_length", "max_length")
# A group's form sets these on all its rows.
SETTINGS: dict[Kind, tuple[str, ...]] = {
    Kind.CHOICE: (*ASKED, "role", "options", "ordered", "shuffle_options", "layout", "lead_in"),
    Kind.TICK: (*ASKED, "role"),
    Kind.NUMBER: (*ASKED, "role", "options", *LIMITS),
    Kind.SLIDER: (*ASKED, "role", "options", *LIMITS, "start", "marks"),
    Kind.SHORT_TEXT: TEXT,
    Kind.LONG_TEXT: TEXT,
    Kind.DISPLAY: (),
    Kind.ASSIGNMENT: ("role", "options"),
    Kind.PARAMETER: (),
    Kind.DERIVED: ("role", "options"),
    Kind.RANDOM_NUMBER: ("role", "minimum", "maximum"),
}
GROUP_SETTINGS = {
    GroupKind.ROWS: ("shuffle",),
    GroupKind.SEVERAL: ("shuffle", "least", "most"),
    GroupKind.RANKING: ("shuffle",),
    GroupKind.SUM: ("shuffle", "total"),
}
OPTION_NAMES = {
    Kind.CHOICE: _("Options"),
    Kind.ASSIGNMENT: _("Conditions"),
    Kind.DERIVED: _("Values"),
}
TIMES = ("least_seconds", "most_seconds")
PAGING = ("page_break", *TIMES)
CHECKING = ("valid_if", "invalid_message")


@dataclass(frozen=True)
class QuestionType:
    name: Any
    # Of the question, or of its rows.
    kind: Kind
    group: GroupKind | None = None
    hint: Any = ""

    @property
    def shared(self) -> tuple[str, ...]:
        if self.group is GroupKind.RANKING:
            return SETTINGS[Kind.TICK]
        shares = self.group is GroupKind.SUM
        return tuple(name for name in SETTINGS[self.kind] if not (shares and name == "options"))

    @property
    def own(self) -> tuple[str, ...]:
        """The settings of its group, or of the question alone."""
        if self.group:
            return GROUP_SETTINGS[self.group]
        is_asked = "required" in self.shared
        return (*CHECKING * is_asked, *("pinned",) * self.on_page)

    @property
    def on_page(self) -> bool:
        return KINDS[self.kind].on_page

    @property
    def settings(self) -> tuple[str, ...]:
        return (*self.shared, *self.own, *PAGING * self.on_page, *("rows",) * bool(self.group))

    @property
    def usual_options(self) -> int:
        """How many empty lines its form starts with."""
        return 3 if self.kind in OPTION_NAMES else 0

    def for_script(self) -> dict[str, Any]:
        """What its form shows, and under which names."""
        is_choice, is_tick = self.kind is Kind.CHOICE, self.kind is Kind.TICK
        is_alone = is_choice and not self.group
        extras = {
            "option_declines": is_choice,
            "option_screens_out": self.on_page,
            "option_pinned": is_choice,
            "option_right": is_alone,
            "option_box": is_alone,
            "row_exclusive": is_tick,
            "row_box": is_tick,
            "row_pinned": True,
            "repeat": is_alone,
            "with_sections": self.kind is Kind.ASSIGNMENT,
        }
        return {
            "settings": [*self.settings, *(name for name, shown in extras.items() if shown)],
            "options": self.usual_options,
            "roles": ROLES_OF[self.kind],
            "words": {
                "hint": self.hint,
                "text": _("Wording") if self.on_page else _("Name"),
                "rows": _("Choices") if is_tick else _("Rows"),
                "options": OPTION_NAMES.get(self.kind, _("Ways to give no answer (optional)")),
            },
        }


TYPES = {
    "choice": QuestionType(_("Single choice"), Kind.CHOICE),
    "several": QuestionType(_("Several choices"), Kind.TICK, GroupKind.SEVERAL),
    "matrix": QuestionType(
        _("Matrix"), Kind.CHOICE, GroupKind.ROWS, _("Several rows that share their options.")
    ),
    "number": QuestionType(_("Number"), Kind.NUMBER),
    "slider": QuestionType(_("Slider"), Kind.SLIDER),
    "short_text": QuestionType(_("Short text"), Kind.SHORT_TEXT),
    "long_text": QuestionType(_("Long text"), Kind.LONG_TEXT),
    "display": QuestionType(
        _("Text to read"), Kind.DISPLAY, hint=_("A vignette or an instruction. It asks nothing.")
    ),
    "ranking": QuestionType(_("Ranking"), Kind.NUMBER, GroupKind.RANKING),
    "sum": QuestionType(_("Constant sum"), Kind.NUMBER, GroupKind.SUM),
    "sliders": QuestionType(_("Several sliders"), Kind.SLIDER, GroupKind.ROWS),
    "numbers": QuestionType(_("Several numbers"), Kind.NUMBER, GroupKind.ROWS),
    "texts": QuestionType(_("Several texts"), Kind.SHORT_TEXT, GroupKind.ROWS),
    "assignment": QuestionType(
        _("Random assignment"),
        Kind.ASSIGNMENT,
        hint=_(
            "Each person gets one condition, in balance, when they reach this place. "
            "For a factorial design, add one assignment for each factor."
        ),
    ),
    "parameter": QuestionType(
        _("Link parameter"),
        Kind.PARAMETER,
        hint=_("Stores what the entry link gives after its key, as in ?source=poster."),
    ),
    "derived": QuestionType(
        _("Derived value"),
        Kind.DERIVED,
        hint=_("Takes the last of its values whose condition holds. Use it to vary wording."),
    ),
    "random_number": QuestionType(_("Random number"), Kind.RANDOM_NUMBER),
}
# For a row of several choices, which is edited alone but never added alone.
TICK = QuestionType(_("One of several choices"), Kind.TICK)


def type_name(block: Block) -> str:
    if block.group is None:
        return block.first.kind.value
    if block.group.kind is not GroupKind.ROWS:
        return block.group.kind.value
    by_rows = {Kind.CHOICE: "matrix", Kind.SLIDER: "sliders", Kind.NUMBER: "numbers"}
    return by_rows.get(block.first.kind, "texts")


def types_for(block: Block | None) -> dict[str, QuestionType]:
    """What it may become. A box stays a box, and a row must suit its group."""
    if block is None or block.group or not (block.first.group or block.first.box_for):
        return TYPES
    kind = block.first.kind
    alike = next((kinds for kinds in INTERCHANGEABLE if kind in kinds), {kind})
    kinds = {kind} if block.first.box_for else alike
    return {one.value: TYPES.get(one.value, TICK) for one in sorted(kinds)}
