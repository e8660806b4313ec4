"""Question keys that serve unchanged as variable names in R and SPSS."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count

LEGAL_KEY = re.compile(r"[A-Za-z]([A-Za-z0-9_]{0,30}[A-Za-z0-9])?")
KEY_RULE = (
    "Use up to 32 letters, digits and underscores. Start with a letter, and do not end with an "
    "underscore."
)
EXPORT_COLUMNS = frozenset(
    """checks duration duration_seconds external_id finished_at id included item_order option_order
    order_seed pages_done panel_id passed_checks reasons response_id review row seconds simulated
    source started_at status version""".split()  # noqa: SIM905
)
# Ends the name of the exported column that says why a number was not given.
DECLINES_SUFFIX = "_declined"
R_AND_SPSS_WORDS = frozenset(
    """all and break by else eq false for function ge gt if in inf le lt na nan ne next not null or
    repeat to true while with""".split()  # noqa: SIM905
)
FILLER_WORDS = frozenset(
    """a an am are at do does how i is it of on that the this to what when where which who why
    would you your""".split()  # noqa: SIM905
)


def key_problem(key: str, taken: Iterable[str]) -> str | None:
    """Why a new question cannot have this key. SPSS ignores letter case, so we do too."""
    if not LEGAL_KEY.fullmatch(key):
        return KEY_RULE
    if key.lower() in EXPORT_COLUMNS:
        return f"Exports already have a column called {key!r}."
    if key.lower() in R_AND_SPSS_WORDS or key.startswith("NA_"):
        return f"{key!r} is a reserved word in R or SPSS."
    if key.lower() in {other.lower() for other in taken}:
        return f"{key!r} belongs to another question, in this version or an earlier one."
    return None


def new_key(text: str, taken: Iterable[str]) -> str:
    """Make a free key from a question's first content words.

    >>> new_key("What is your favourite café?", ["favourite_cafe"])
    'favourite_cafe_2'
    >>> new_key("Status", []), new_key("好きな色は？", [])
    ('status_2', 'question')
    """
    return FreeKeys(taken).numbered(_stem(text))


def _stem(text: str) -> str:
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower()
    words = [word for word in re.findall(r"[a-z][a-z0-9]*", plain) if word not in FILLER_WORDS]
    return "_".join(words[:3])[:26].rstrip("_") or "question"


class FreeKeys:
    """Hands out keys that are not taken, each once.

    >>> free = FreeKeys(["E1", "pet", "pet_2"])
    >>> [free.take(wanted) for wanted in ("E1", "pet_2", "age", "age", "Your job?")]
    ['E1_2', 'pet_3', 'age', 'age_2', 'job']
    """

    def __init__(self, taken: Iterable[str]) -> None:
        self._taken = {key.lower() for key in taken}
        self._numbers: dict[str, Iterator[int]] = defaultdict(lambda: count(2))

    def take(self, wanted: str) -> str:
        """`wanted` itself if it is free and legal, and else one like it."""
        if not LEGAL_KEY.fullmatch(wanted):
            return self.numbered(_stem(wanted))
        if self._claim(wanted):
            return wanted
        stem = re.sub(r"_\d+$", "", wanted)[:26].rstrip("_")
        # R reserves the names that start with NA_.
        return self._with_number(stem.lower() if f"{stem}_".startswith("NA_") else stem)

    def numbered(self, stem: str) -> str:
        return stem if self._claim(stem) else self._with_number(stem)

    def _with_number(self, stem: str) -> str:
        return next(key for n in self._numbers[stem] if self._claim(key := f"{stem}_{n}"))

    def _claim(self, key: str) -> bool:
        is_free = key.lower() not in self._taken and not key_problem(key, ())
        self._taken.add(key.lower())
        return is_free
