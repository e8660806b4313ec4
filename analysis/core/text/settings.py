"""What a user may choose about training. The defaults suit a few hundred texts."""

from dataclasses import dataclass
from typing import Any

LEAVE_ONE_OUT = 0
LIMITS: dict[str, tuple[Any, Any]] = {
    "folds": (3, 500),
    "seed": (0, 2**31 - 1),
    "bins": (2, 50),
    "min_adjective_uses": (1, 1_000_000),
    "min_words": (0, 1_000_000),
    "max_words": (1, 1_000_000),
    "trim": (0.0, 0.4),
}


@dataclass(frozen=True)
class TextSettings:
    folds: int = 10
    seed: int = 0
    dictionary: str = ""  # the text of a .dic file, in place of the open word categories
    select_groups: bool = True  # forward selection, for the descriptor paper's learners
    # The PerSense paper's filters, which choose what its methods learn from. It used 10 bins,
    # 300 uses, 1,000 to 6,000 words, and trimmed 0.1.
    bins: int = 0  # 0 gives one for every 50 texts, from 3 to 10
    min_adjective_uses: int = 5
    min_words: int = 0
    max_words: int = 0  # 0 is no limit
    trim: float = 0.0  # the share of the scale to leave out at each end
