"""Where a Qualtrics question's answers went, for the logic and the pipes that look at them."""

from dataclasses import dataclass, field

from surveys.core.qualtrics.loose import Table
from surveys.core.qualtrics.truth import Truth

# The branches, arms and turns of loops that something lies in, outermost first.
Scope = tuple[object, ...]
# A choice's ID, or a row's and a column's. The question as a whole is ().
Cell = tuple[str, ...]


@dataclass(frozen=True)
class Choice:
    id: str
    # Markdown. It may be empty.
    label: str
    given: Table = field(default_factory=dict)
    offered: Truth = True
    pinned: bool = False


@dataclass
class Placed:
    """One showing of a question. A block that the flow uses twice gives two."""

    scope: Scope
    turn: str
    shown: Truth = True
    choices: list[Choice] = field(default_factory=list)
    columns: list[Choice] = field(default_factory=list)
    selected: dict[Cell, Truth] = field(default_factory=dict)
    # The keys of what was typed or slid, and of what lists the chosen labels.
    entered: dict[Cell, str] = field(default_factory=dict)
    chosen: dict[Cell, str] = field(default_factory=dict)
