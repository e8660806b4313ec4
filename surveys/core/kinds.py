"""The kinds of question. A kind says how one is asked and stored; its role, how it is analysed.

Every kind fills one variable. A question with several answers, such as "tick all that apply",
is a `Group` of them, so that scoring, models and exports need to know of nothing else.
"""

from dataclasses import dataclass
from enum import Enum, StrEnum, auto


class Kind(StrEnum):
    CHOICE = "choice"
    TICK = "tick"
    NUMBER = "number"
    SLIDER = "slider"
    SHORT_TEXT = "short_text"
    LONG_TEXT = "long_text"
    DISPLAY = "display"
    ASSIGNMENT = "assignment"
    PARAMETER = "parameter"
    DERIVED = "derived"
    RANDOM_NUMBER = "random_number"


class Storage(Enum):
    CODE = auto()  # an option's code
    NUMBER = auto()  # a float, after the codes
    TEXT = auto()  # a `TextSample`
    NOTHING = auto()


@dataclass(frozen=True)
class KindEntry:
    name: str
    storage: Storage
    # Whether it has a place on a page. The others are filled in without the participant.
    on_page: bool = True
    # A rough time to answer, after reading it.
    seconds: float = 0.0
    # The class in `surveys.taking.controls` that reads, checks and shows it.
    control: str = ""


KINDS = {
    Kind.CHOICE: KindEntry("Single choice", Storage.CODE, seconds=2.5, control="choices.Choice"),
    Kind.TICK: KindEntry("One of several choices", Storage.CODE, seconds=1, control="ticks.Tick"),
    Kind.NUMBER: KindEntry("Number", Storage.NUMBER, seconds=5, control="numbers.Number"),
    Kind.SLIDER: KindEntry("Slider", Storage.NUMBER, seconds=4, control="numbers.Slider"),
    Kind.SHORT_TEXT: KindEntry("Short text", Storage.TEXT, seconds=15, control="texts.ShortText"),
    Kind.LONG_TEXT: KindEntry("Long text", Storage.TEXT, seconds=180, control="texts.LongText"),
    Kind.DISPLAY: KindEntry("Text that asks nothing", Storage.NOTHING, control="texts.Display"),
    # Its options are the conditions of an experiment.
    Kind.ASSIGNMENT: KindEntry("Random assignment", Storage.CODE, on_page=False),
    Kind.PARAMETER: KindEntry("Link parameter", Storage.TEXT, on_page=False),
    # Takes the last of its options whose `when` holds.
    Kind.DERIVED: KindEntry("Value set by conditions", Storage.CODE, on_page=False),
    Kind.RANDOM_NUMBER: KindEntry("Random whole number", Storage.NUMBER, on_page=False),
}
