"""Finding the header among a table's first rows: below any title, and on up to three rows."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_low

from surveys.core.errors import InputError
from surveys.core.tables.row_kinds import Rows, looks_like_a_person, looks_like_wording
from surveys.core.tables.spelling import as_number, clean, fold

HEAD_ROWS = 60
TITLE_ROWS = 8
QUALTRICS_COLUMNS = frozenset({"startdate", "enddate", "responseid", "finished"})
SURVEYMONKEY_STARTS = frozenset({"respondent id", "respondentid"})
SURVEYMONKEY_PLACEHOLDERS = frozenset({"", "response", "open-ended response"})


@dataclass(frozen=True)
class Header:
    names: Sequence[str]
    rows_above_data: int
    wording: Sequence[str] = ()
    tool: str = ""
    time_zone: str = ""
    notes: tuple[str, ...] = ()


def first_rows(rows: Iterable[Sequence[str]]) -> list[list[str]]:
    """Enough cleaned rows to find the header in. Empty ones keep their place, as []."""
    head: list[list[str]] = []
    filled = 0
    for row in rows:
        cells = [clean(cell) for cell in row]
        head.append(cells if any(cells) else [])
        filled += any(cells)
        if filled == HEAD_ROWS or len(head) == 100 * HEAD_ROWS:
            break
    return head


def count_expected(row: Sequence[str], expected: Sequence[str]) -> int:
    if not expected:
        return 0
    return len({fold(name) for name in expected} & {fold(cell[:600]) for cell in set(row) if cell})


def find_header(head: Rows, expected: Sequence[str]) -> Header:
    if not any(head):
        raise InputError("The file is empty.")
    for place in range(len(head) - 1):
        if header := _surveymonkey(head, place):
            return header
    place = header_place(head, expected)
    names = head[place]
    if len(set(names)) < len(names) and all(as_number(name) is not None for name in names):
        raise InputError(f"Row {place + 1} holds numbers, not column names. Add a header row.")
    return _qualtrics(head, place) or _with_wording(head, place) or Header(names, place + 1)


def header_place(head: Rows, expected: Sequence[str]) -> int:
    """The first row with the expected names or, failing that, the first that is no title."""
    filled = {place: _filled(row) for place, row in enumerate(head) if row}
    usual = median_low(list(filled.values())[len(filled) // 2 :])
    hits = {place: count_expected(head[place], expected) for place in filled}
    if any(hits.values()):
        return max(filled, key=lambda place: (hits[place], filled[place] >= usual))
    place = _below_any_title(head, filled, usual)
    # A header with blank cells is as empty as a title, but then a person stands below it.
    for above in reversed([each for each in filled if each < place]):
        if filled[above] < 2 or not looks_like_a_person(head[place], head[place + 1 :]):
            break
        place = above
    return place


def _below_any_title(head: Rows, filled: dict[int, int], usual: int) -> int:
    places = list(filled)
    for count, place in enumerate(places[:TITLE_ROWS]):
        if count and filled[place] >= usual and _has_numbers(head[place]):
            return max(places[:count], key=filled.__getitem__)
    # Words throughout: a title, or a row of group names, is much emptier than the row below.
    for place, below in pairwise(places):
        if filled[place] >= usual and filled[place] > filled[below] / 2:
            return place
    return places[-1]


def unique_names(names: Sequence[str]) -> list[str]:
    """Name the nameless by their place, and number those that share a name.

    >>> unique_names(["", "Why?", "Age", "Why?"])
    ['Column 1', 'Why? (1)', 'Age', 'Why? (2)']
    """
    named = [" ".join(name.split()) or f"Column {place}" for place, name in enumerate(names, 1)]
    counts = Counter(named)
    numbers: Counter[str] = Counter()
    unique = []
    for name in named:
        numbered = name
        while counts[name] > 1 and numbered in counts:
            numbers[name] += 1
            numbered = f"{name} ({numbers[name]})"
        unique.append(numbered)
    return unique


def _filled(row: Sequence[str]) -> int:
    # R and pandas leave the name of the first column out.
    return sum(map(bool, row)) + (not row[0] and all(row[1:]))


def _has_numbers(row: Sequence[str]) -> bool:
    return sum(as_number(cell) is not None for cell in row) * 2 >= sum(map(bool, row))


def _qualtrics(head: Rows, place: int) -> Header | None:
    """Names, wording and import IDs; the legacy form and many workbooks lack the third row."""
    names = head[place]
    below = [later for later in range(place + 1, len(head)) if head[later]][:2]
    wording = head[below[0]] if below else []
    for later in below:
        if any(cell.startswith("{") and "ImportId" in cell for cell in head[later]):
            zone = re.search(r'"timeZone":\s*"([^"]+)"', " ".join(head[later]))
            wording = wording if later != below[0] else []
            return Header(names, later + 1, wording, "Qualtrics", zone[1] if zone else "")
    pairs = [(fold(name), fold(text)) for name, text in zip(names, wording, strict=False)]
    if ("v1", "responseid") in pairs:
        # The legacy form calls its own columns V1 to V10, and names them in the second row.
        names = [
            text if text and re.fullmatch(r"[Vv]([1-9]|10)", name) else name
            for name, text in zip(names, [*wording, *[""] * len(names)], strict=False)
        ]
        return Header(names, below[0] + 1, wording, "Qualtrics")
    own = [text for name, text in pairs if name in QUALTRICS_COLUMNS]
    if len(own) > 1 and all(text and not re.search(r"\d|^r_|^true|^false", text) for text in own):
        return Header(names, below[0] + 1, wording, "Qualtrics")
    return None


def _with_wording(head: Rows, place: int) -> Header | None:
    below = next((later for later in range(place + 1, len(head)) if head[later]), None)
    if below is None or not looks_like_wording(head[below], head[below + 1 :]):
        return None
    note = f"Row {below + 1} was read as the columns' wording, not as a person."
    return Header(head[place], below + 1, head[below], notes=(note,))


def _surveymonkey(head: Rows, place: int) -> Header | None:
    """A question stands over the first of its columns, and the row below names each one."""
    questions, parts = head[place], head[place + 1]
    starts = [column for column, name in enumerate(questions) if fold(name) in SURVEYMONKEY_STARTS]
    parts = [*parts, *[""] * (len(questions) - len(parts))]
    if not starts or not any(parts) or parts[starts[0]]:
        return None
    if "" not in questions and not SURVEYMONKEY_PLACEHOLDERS & set(map(fold, filter(None, parts))):
        return None
    uses = Counter([*parts, *questions])
    names, wording, question = [], [], ""
    for own, part in zip([*questions, *[""] * len(parts)], parts, strict=False):
        question = own or question
        if fold(part) in SURVEYMONKEY_PLACEHOLDERS:
            names.append(own)
            wording.append(own)
        else:
            wording.append(f"{question} - {part}")
            names.append(part if uses[part] == 1 else wording[-1])
    return Header(names, place + 2, wording, "SurveyMonkey")
