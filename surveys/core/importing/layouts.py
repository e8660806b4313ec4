"""What each survey tool adds to its exports: IDs, dates, unfinished rows and previews."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from surveys.core.errors import InputError
from surveys.core.importing.plan import Use
from surveys.core.keys import DECLINES_SUFFIX
from surveys.core.labels import shorten
from surveys.core.tables import Source
from surveys.core.tables.cells import distinct
from surveys.core.tables.columns import list_names
from surveys.core.tables.spelling import NO_VALUE, canonical, fold

# Each maps names, in lower case and without punctuation, to their use.
EVERY_TOOL = {
    "startedat|started|startdate|starttime|datestarted|accepttime": Use.STARTED,
    "finishedat|enddate|endtime|submitdate|datesubmitted|submittedat|submittime|completiontime"
    "|completedat|timestamp|zeitstempel|horodateur|marcatemporal": Use.FINISHED,
}
OWN_COLUMNS = {
    "PerSense": {
        "externalid": Use.ID,
        "responseid|status|source|version|included": Use.IGNORE,
    },
    "Qualtrics": {
        "responseid": Use.ID,
        ".*pagesubmit": Use.TIME,
        "status|progress|finished|recordeddate|distributionchannel|userlanguage|responseset"
        "|durationinseconds|.*(firstclick|lastclick|clickcount)|qrecaptchascore": Use.IGNORE,
    },
    "LimeSurvey": {
        "id|responseid": Use.ID,
        r"grouptime.*": Use.TIME,
        "lastpage|startlanguage|seed|datestamp|datelastaction|interviewtime|totaltime"
        "|questiontime.*": Use.IGNORE,
    },
    "SurveyMonkey": {"respondentid": Use.ID, "collectorid": Use.IGNORE},
    "SoSci Survey": {
        "case": Use.ID,
        "lastdata": Use.FINISHED,
        r"time\d{3}": Use.TIME,
        "serial|ref|questnnr|mode|language|timesum|mailsent|status|finished|qviewer|lastpage"
        "|maxpage|missing|missrel|timersi|degtime|degmiss|degrade": Use.IGNORE,
    },
    "MTurk": {"assignmentid": Use.ID, "(?!answer|accepttime|submittime).*": Use.IGNORE},
    "REDCap": {".*timestamp": Use.FINISHED, r"redcap.*|.*complete\d*": Use.IGNORE},
}
# A tool is known by having all the names of one of its sets.
SIGNATURES = (
    ("PerSense", {"responseid", "status", "source"}),
    ("Qualtrics", {"responseid", "startdate", "finished"}),
    ("LimeSurvey", {"id", "submitdate"}),
    ("LimeSurvey", {"responseid", "datesubmitted"}),
    ("SurveyMonkey", {"respondentid", "collectorid"}),
    ("SoSci Survey", {"case", "questnnr"}),
    ("SoSci Survey", {"case", "mode", "started", "finished"}),
    ("MTurk", {"hitid", "assignmentid"}),
)
EXPORT_DESCRIPTORS = (
    "responseid", "status", "included", "source", "version", "startedat", "finishedat", "externalid"
)  # fmt: skip
REDCAP_EVENT = "(redcap)?(eventname|repeatinstrument|repeatinstance)"
NOT_COMPLETED = "[not completed]"
# Qualtrics adds up 1 for a preview, 2 for a test and 8 for spam.
QUALTRICS_NOT_REAL = 1 | 2 | 8
SOSCI_NOT_REAL = ("debug", "admin", "pretest", "orgtest")
# What a tool writes for a question that was seen and skipped.
SKIPPED = {"Qualtrics": ("-99",), "SoSci Survey": ("-9",)}
FALSE = ("0", "false", "f", "falsch")
# Why the rows that `excluded` finds are kept out of the analysis.
EXCLUSION_REASONS = {
    "PerSense": "Not included in the study that this was exported from.",
    "MTurk": "The assignment was rejected on MTurk.",
}


@dataclass(frozen=True)
class FileLayout:
    tool: str = ""
    # The tool's own columns.
    uses: dict[str, Use] = field(default_factory=dict)
    missing: tuple[str, ...] = ()


def recognise(source: Source) -> FileLayout:
    cells = source.cells
    names = {column: _bare(column) for column in cells.columns}
    signed = (tool for tool, needed in SIGNATURES if needed <= set(names.values()))
    tool = next(signed, "REDCap" if _is_redcap(cells) else source.tool)
    if tool == "PerSense":
        # They come before any question with a like name, and then end in _2.
        firsts = {name.removesuffix("2"): column for column, name in reversed(names.items())}
        names = {firsts[name]: name for name in EXPORT_DESCRIPTORS if name in firsts}
    uses = {cells.columns[0]: Use.ID} if tool == "REDCap" else {}
    for pattern, use in (EVERY_TOOL | OWN_COLUMNS.get(tool, {})).items():
        for column in filter(lambda column: column not in uses, names):
            if re.fullmatch(pattern, names[column]):
                once = use in (Use.ID, Use.STARTED, Use.FINISHED)
                uses[column] = Use.IGNORE if once and use in uses.values() else use
    if tool == "PerSense":
        uses |= dict.fromkeys(_declines(cells).values(), Use.IGNORE)
    if not tool and uses.get(cells.columns[0]) is Use.FINISHED:
        tool = "Google Forms"
    return FileLayout(tool, uses, SKIPPED.get(tool, ()))


def with_declines(cells: pd.DataFrame, layout: FileLayout) -> pd.DataFrame:
    """Our exports keep a number's "Prefer not to say" in a column beside it. This puts it back."""
    if layout.tool != "PerSense" or not (pairs := _declines(cells)):
        return cells
    joined = cells.copy(deep=False)
    for number, declines in pairs.items():
        given = cells[number].astype(str)
        joined[number] = given.where(given != "", cells[declines].astype(str))
    return joined


def _declines(cells: pd.DataFrame) -> dict[str, str]:
    """By column: the one that says why it is empty."""
    pairs = ((name, name + DECLINES_SUFFIX) for name in cells.columns)
    return {
        name: beside
        for name, beside in pairs
        if beside in cells and not ((cells[name] != "") & (cells[beside] != "")).any()
    }


def not_real(cells: pd.DataFrame, layout: FileLayout) -> np.ndarray:
    """The rows that are previews, tests or spam."""
    if layout.tool == "PerSense":
        return _holds(cells, "source2?", "test") | _holds(cells, "status", "withdrawn")
    if layout.tool == "SoSci Survey":
        return _holds(cells, "mode", *SOSCI_NOT_REAL)
    if layout.tool != "Qualtrics":
        return np.zeros(len(cells), dtype=bool)

    def flagged(status: str) -> bool:
        if re.fullmatch(r"[0-9]{1,3}", status):
            return bool(int(status) & QUALTRICS_NOT_REAL)
        return bool(re.search("preview|test|spam", status))

    channel = _holds(cells, "distributionchannel", "preview", "test")
    return channel | _where(cells, "status", flagged)


def unfinished(cells: pd.DataFrame, layout: FileLayout, imported: Collection[str]) -> np.ndarray:
    """The rows that the file marks as not finished. `imported` are the answer columns."""
    if layout.tool == "Qualtrics":
        # Progress decides where "Finished" is in a language that is not known here.
        short = _where(cells, "progress", lambda value: bool(re.fullmatch(r"\d\d?(\..*)?", value)))
        finished = _holds(cells, "finished", "1", "true")
        return _holds(cells, "finished", *FALSE) | (short & ~finished)
    if layout.tool == "LimeSurvey":
        return _holds(cells, "submitdate|datesubmitted", *NO_VALUE, "n")
    if layout.tool == "REDCap":
        return _unfinished_forms(cells, imported)
    own = cells.drop(columns=list(imported))
    status = _holds(own, "status", "partial", "incomplete", "screened_out")
    return status | _holds(own, "finished", *FALSE)


def screened_out(cells: pd.DataFrame, layout: FileLayout) -> np.ndarray:
    return _holds(cells, "status", "screened_out") & (layout.tool == "PerSense")


def excluded(cells: pd.DataFrame, layout: FileLayout) -> np.ndarray:
    if layout.tool == "MTurk":
        return _holds(cells, "assignmentstatus", "rejected")
    return _holds(cells, "included2?", "false", "0") & (layout.tool == "PerSense")


def simulated(cells: pd.DataFrame, layout: FileLayout) -> np.ndarray:
    return _holds(cells, "source2?", "simulated") & (layout.tool == "PerSense")


def refuse_several_rows_each(cells: pd.DataFrame, layout: FileLayout) -> None:
    """A longitudinal REDCap project has a row for each event, and these are not people."""
    events = [name for name in cells.columns if re.fullmatch(REDCAP_EVENT, _bare(name))]
    if layout.tool != "REDCap" or not events:
        return
    records = cells.iloc[:, 0]
    if len(again := records[records.duplicated() & (records != "")]):
        first, second = records.index[records == again.iloc[0]][:2]
        raise InputError(
            f"Rows {first} and {second} are both record {shorten(again.iloc[0])}. This REDCap "
            "project is longitudinal or has repeating instruments, so a person has a row for each "
            f"event ({list_names(events)}). Export one event, so that each person has one row."
        )


def _is_redcap(cells: pd.DataFrame) -> bool:
    names = [fold(column) for column in cells.columns]
    if any(name.startswith("redcap_") for name in names):
        return True
    if _bare(names[0]).endswith("id") and names[1:2] in (["event name"], ["repeat instrument"]):
        return True
    if not any(re.search(r"_complete$|^complete\?", name) for name in names):
        return False
    stamped = any(re.search(r"[_ ]timestamp", name) for name in names)
    return stamped or _bare(names[0]).endswith("id")


def _unfinished_forms(cells: pd.DataFrame, imported: Collection[str]) -> np.ndarray:
    """Only the forms that hold imported columns count. Each ends with its `_complete` column."""
    rows = np.zeros(len(cells), dtype=bool)
    form: list[str] = []
    for column in cells.columns:
        form.append(column)
        if re.fullmatch(r".*complete\d*", _bare(column)) and column not in imported:
            if any(name in imported for name in form):
                rows |= _holds(cells[form], ".*timestamp.*", NOT_COMPLETED)
                rows |= _holds(cells[[column]], ".*", "0", "incomplete")
            form = []
    return rows


def _holds(cells: pd.DataFrame, name: str, *values: str) -> np.ndarray:
    return _where(cells, name, values.__contains__)


def _where(cells: pd.DataFrame, name: str, test: Callable[[str], bool]) -> np.ndarray:
    """The rows whose cell passes a test, in the first column with that name, if any."""
    for column in cells.columns:
        if re.fullmatch(name, _bare(column)):
            places, values = distinct(cells[column])
            return np.array([test(canonical(value)) for value in values], dtype=bool)[places]
    return np.zeros(len(cells), dtype=bool)


def _bare(name: str) -> str:
    return re.sub(r"[\W_]+", "", fold(name))
