"""What a control does, and finding the one for a question."""

from abc import ABC, abstractmethod
from functools import cache

from django.http import QueryDict
from django.utils.module_loading import import_string

from surveys.core.errors import InputError
from surveys.core.kinds import KINDS, Kind
from surveys.core.question import Question
from surveys.core.sections import Group
from surveys.core.values import BLANK, Value
from surveys.taking.sheet import Sheet, field_name
from surveys.web.languages import gettext as _


class Unfit(Exception):
    """An entry that cannot be stored. It is handed back with the message."""

    def __init__(self, message: str, entered: Value) -> None:
        super().__init__(message)
        self.entered = entered


class Control(ABC):
    # Its file in static/js/taking, if it needs one.
    script = ""

    def read(self, sheet: Sheet, position: int, data: QueryDict) -> Value | None:
        """None if the form leaves the question out. Raises InputError for what no page sends."""
        return None

    def problem(self, question: Question, value: Value) -> str:
        """Why the person may not go on with this value, although it can be stored."""
        return _("Choose an answer.") if question.required and value == BLANK else ""

    @abstractmethod
    def html(self, sheet: Sheet, position: int) -> str:
        """The question as it stands on the page."""


class GroupControl(ABC):
    """`rows` are the positions of the rows that this person is shown."""

    script = ""
    # Whether the rows give one answer between them, so that only the group can be at fault.
    is_one_answer = True

    def read(
        self, sheet: Sheet, group: Group, rows: list[int], data: QueryDict
    ) -> dict[int, Value]:
        """The values that follow from the rows as a whole."""
        return {}

    def problem(self, sheet: Sheet, group: Group, rows: list[int]) -> str:
        return ""

    @abstractmethod
    def html(self, sheet: Sheet, group: Group, rows: list[int]) -> str:
        """The group and its rows as they stand on the page."""


@cache
def control_for(kind: Kind) -> Control:
    control: Control = import_string(f"{__package__}.{KINDS[kind].control}")()
    return control


def sent_for(question: Question, data: QueryDict) -> str | None:
    values = data.getlist(field_name(question))
    if len(values) > 1:
        raise changed_questions()
    return values[0] if values else None


def chosen_code(sent: str, offered: list[int]) -> int:
    for code in offered:
        if str(code) == sent:
            return code
    raise InputError(_("One of the answers is not among the choices offered."))


def changed_questions() -> InputError:
    return InputError(_("The questions on this page have changed since it was opened."))


def is_required(sheet: Sheet, rows: list[int]) -> bool:
    return any(sheet.layout.questions[row].required for row in rows)


def boxes_by_code(sheet: Sheet, position: int) -> dict[int, str]:
    """The HTML of the boxes beside a question's options, by the option that each follows."""
    boxes: dict[int, str] = {}
    for box in sheet.boxes.get(position, ()):
        question, offered = sheet.layout.questions[box], sheet.route.flow.offered(position)
        assert question.box_for is not None
        code = next(code for code in question.box_for.codes if code in offered)
        boxes[code] = boxes.get(code, "") + control_for(question.kind).html(sheet, box)
    return boxes


def boxes_html(sheet: Sheet, position: int) -> str:
    return "".join(boxes_by_code(sheet, position).values())
