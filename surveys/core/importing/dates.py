"""Start and finish dates, however they are spelt."""

import re
import warnings
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import numpy as np
import pandas as pd
from dateutil import parser

from surveys.core.errors import Advice, InputError
from surveys.core.importing.layouts import NOT_COMPLETED
from surveys.core.importing.plan import DateOrder
from surveys.core.tables.cells import cell_error, distinct
from surveys.core.tables.source import places_matching
from surveys.core.tables.spelling import NO_VALUE, as_number

NO_DATE = NO_VALUE | {NOT_COMPLETED, "n", "y", "0000-00-00 00:00:00"}
YEAR_LAST = re.compile(r"(\d{1,2})([-/.])(\d{1,2})\2(\d{4}|\d\d)\b,?(.*)")
ZONE_HOURS = {
    **{"PST": -8, "PDT": -7, "MST": -7, "MDT": -6, "CST": -6, "CDT": -5, "EST": -5, "EDT": -4},
    **{"AST": -4, "ADT": -3, "NST": -3.5, "NDT": -2.5, "AKST": -9, "AKDT": -8},
    **{"HST": -10, "HDT": -9, "HAST": -10, "HADT": -9, "WET": 0, "WEST": 1, "OEZ": 2, "OESZ": 3},
    **{"MSK": 3, "WAT": 1, "CAT": 2, "SAST": 2, "EAT": 3, "PKT": 5, "SGT": 8, "HKT": 8, "KST": 9},
    **{"AWST": 8, "ACST": 9.5, "ACDT": 10.5, "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13},
    **{"BRT": -3, "ART": -3, "WIB": 7, "UTC": 0, "GMT": 0},
    **{"BST": 1, "CET": 1, "CEST": 2, "MEZ": 1, "MESZ": 2, "EET": 2, "EEST": 3, "JST": 9},
}
ZONES = {name: timezone(timedelta(hours=hours)) for name, hours in ZONE_HOURS.items()}
ZONE_AT_END = re.compile(r"(.*\d:\d\d.*) (?![AP]M)([A-Z]{3,4})")
SPREADSHEET_DAY_ZERO = datetime(1899, 12, 30)
# LimeSurvey dates anonymous responses 1 January 1980.
PLACEHOLDER = datetime(1980, 1, 1)
MOMENT = np.dtype("datetime64[us]")
NO_YEAR = datetime(4, 1, 1)


class AmbiguousDates(InputError):
    """Nothing in the file tells whether the day or the month comes first."""


class UnknownZone(Exception):
    """Holds an abbreviation that is not known, or that several zones share, like IST."""


def zone_named(name: str) -> tzinfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise InputError(f"There is no time zone {name!r}. Name one like Europe/Paris.") from None


def date_order(columns: list[pd.Series]) -> DateOrder | None:
    """The order that the dates themselves prove. None if no date depends on it."""
    doubtful = None
    for column in columns:
        cells = distinct(column)[1]
        short_first = (cells[place] for place in places_matching(cells, r"^\d\d?[-/.]"))
        for match in filter(None, map(YEAR_LAST.fullmatch, short_first)):
            first, second = int(match[1]), int(match[3])
            if first > 12 or second > 12:
                return "dmy" if first > 12 else "mdy"
            if first != second:
                doubtful = doubtful or (column, match[0])
    if doubtful:
        error = cell_error(*doubtful, "day and month could be either way round.")
        raise AmbiguousDates(str(error), Advice("To tell,", "date-order", "dmy|mdy"))
    return None


def moments_in(column: pd.Series, order: DateOrder | None, zone: tzinfo) -> np.ndarray:
    """Each row's moment in UTC, or NaT. `zone` is for dates that do not state their own."""
    places, cells = distinct(column)
    moments = _iso_moments(cells, zone)
    with warnings.catch_warnings(action="error", category=parser.UnknownTimezoneWarning):
        for place in np.flatnonzero(np.isnat(moments)).tolist():
            if (cell := cells[place]).lower() in NO_DATE:
                continue
            try:
                moment = _moment(cell, order, zone)
                if moment != PLACEHOLDER:
                    moment = moment if moment.tzinfo else moment.replace(tzinfo=zone)
                    moments[place] = moment.astimezone(UTC).replace(tzinfo=None)
            except UnknownZone as unknown:
                cause = f"it is not clear which time zone {unknown} is."
                advice = Advice("To name it,", "time-zone", "AREA/CITY")
                raise cell_error(column, cell, cause, advice) from None
            except (ValueError, ArithmeticError, parser.UnknownTimezoneWarning):
                cause = "a date is needed there, like 2024-03-31 14:05."
                raise cell_error(column, cell, cause) from None
    return moments[places]


def _iso_moments(cells: list[str], zone: tzinfo) -> np.ndarray:
    """The commonest spelling, read at once. NaT for all that `_moment` must look at."""
    local = pd.to_datetime(cells, format="%Y-%m-%d %H:%M:%S", errors="coerce", cache=False)
    is_plain = np.fromiter(map(len, cells), int) == len("2024-03-31 14:05:00")
    local = local.where(is_plain & (local > PLACEHOLDER) & (local < datetime.now()))
    known = local.tz_localize(zone, ambiguous="NaT", nonexistent="NaT")
    return known.tz_convert(None).to_numpy(MOMENT, copy=True)


def _moment(cell: str, order: DateOrder | None, zone: tzinfo) -> datetime:
    """An abbreviation that is not in ZONES is read only if `zone` uses it."""
    if not (match := ZONE_AT_END.fullmatch(cell[:100])):
        return _parse(cell, order)
    moment, abbreviation = _parse(match[1], order), match[2]
    if moment.tzinfo:
        return moment
    if abbreviation in ZONES:
        return moment.replace(tzinfo=ZONES[abbreviation])
    # In the hour that is repeated when the clocks go back, the abbreviation tells which is meant.
    for local in (moment.replace(tzinfo=zone, fold=fold) for fold in (0, 1)):
        if local.tzname() == abbreviation:
            return local
    raise UnknownZone(abbreviation)


def _parse(cell: str, order: DateOrder | None) -> datetime:
    if ":" not in cell and (number := as_number(cell)) is not None:
        return _from_number(number)
    if match := YEAR_LAST.fullmatch(cell):
        day, month = (match[1], match[3]) if order == "dmy" else (match[3], match[1])
        cell = f"{match[4]:0>2}-{month:0>2}-{day:0>2}{match[5]}"
        cell = cell if len(match[4]) == 4 else f"20{cell}"
        datetime.fromisoformat(cell[:10])  # or dateutil would swap an impossible month and day
    try:
        moment = datetime.fromisoformat(cell)
    except ValueError:
        # dateutil reads GMT+1 the POSIX way, as an hour behind; Google Forms means ahead.
        cell = re.sub(r"(?:GMT|UTC)(?=[-+]\d)", "", cell[:100])
        cell = re.sub(r"\b([ap])\.\s?m\.", r"\1m", cell, flags=re.IGNORECASE)
        moment = parser.parse(cell, default=NO_YEAR, tzinfos=ZONES)
    if not 1900 < moment.year < 2200 or abs(moment.utcoffset() or timedelta()).days:
        raise ValueError(cell)
    return moment


def _from_number(number: float) -> datetime:
    """A spreadsheet's day count, or Unix time in seconds or milliseconds, from about 1990 on."""
    if 33_000 < number < 80_000:
        return SPREADSHEET_DAY_ZERO + timedelta(seconds=round(number * 86_400))
    for per_second in (1, 1000):
        if 6e8 < number / per_second < 4e9:
            return datetime.fromtimestamp(number / per_second, UTC)
    return datetime.strptime(f"{number:08.0f}", "%Y%m%d" if 19e6 < number < 22e6 else "")
