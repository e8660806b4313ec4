"""Keys for what is converted, as near to Qualtrics's export tags as R and SPSS allow."""

import re
import unicodedata
from itertools import count

from surveys.core.keys import key_problem

MAX_LENGTH = 32


class Names:
    """
    >>> names = Names()
    >>> [names.claim(tag) for tag in ("Q1.2", "q1 2", "3rd âge", "status", "？")]
    ['Q1_2', 'q1_2_v2', 'Q3rd_age', 'status_v2', 'Q']
    """

    def __init__(self) -> None:
        self._taken: set[str] = set()
        self._versions: dict[tuple[str, str], int] = {}

    def claim(self, name: str, ending: str = "") -> str:
        """A long name is cut, but keeps its `ending`."""
        stem, ending = _plain(name), _plain(ending)[:12].rstrip("_")
        if not stem[:1].isalpha() or f"{stem}_".startswith("NA_"):
            stem = f"Q{stem}"
        for version in count(self._versions.get((stem, ending), 1)):
            tail = f"_{ending}" * bool(ending) + f"_v{version}" * (version > 1)
            key = stem[: MAX_LENGTH - len(tail)].rstrip("_") + tail
            if key.lower() not in self._taken and not key_problem(key, ()):
                break
        self._versions[stem, ending] = version
        self._taken.add(key.lower())
        return key


def _plain(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name[:200]).encode("ascii", "ignore").decode()
    return re.sub(r"[^A-Za-z0-9_]+", "_", letters).strip("_")
