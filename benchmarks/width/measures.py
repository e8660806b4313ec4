"""What the parts of the benchmark share."""

import os
from pathlib import Path
from typing import NamedTuple

from benchmarks.harness import ROOT

SLUG = "width"
GRID_SAMPLE = 2
PEOPLE_TO_PREDICT = 500
PEOPLE_PER_TEXT = 200
FEWEST_TEXTS = 50
TRICKLE_SECONDS = 60

PAGES, PAGES_AFTER = "Pages", "Pages, straight after one more person finishes"
ACTIONS, API, COMMANDS, JOBS = "Actions on pages", "API", "Commands", "Jobs"
SERVER = "Through a real server"
SAMPLES = (
    f"Predictions are for {PEOPLE_TO_PREDICT} people. Text and praise get a short text and "
    f"an act for every {PEOPLE_PER_TEXT} respondents, and at least {FEWEST_TEXTS}."
)
# Each table's last column, and what a reader must know about it.
NOTES = {
    PAGES: ("Queries", "The least of three visits."),
    PAGES_AFTER: ("Queries", "Only the pages that then need other queries."),
    ACTIONS: ("Queries", f"Each once, with any library that it loads. {SAMPLES}"),
    API: ("Queries", SAMPLES),
    COMMANDS: ("Peak MB", SAMPLES),
    JOBS: ("Peak MB", f"In one worker. The grid is timed on {GRID_SAMPLE} of its questions."),
    SERVER: ("Meanwhile", "Time on the clock, with a server and its workers running."),
}


def count_texts(people: int) -> int:
    return max(people // PEOPLE_PER_TEXT, FEWEST_TEXTS)


class Measure(NamedTuple):
    table: str
    name: str
    seconds: float
    beside: str = ""

    @property
    def duration(self) -> str:
        return f"{1000 * self.seconds:.0f} ms" if self.seconds < 1 else f"{self.seconds:.1f} s"


def environment(folder: Path) -> dict[str, str]:
    kept = {name: value for name, value in os.environ.items() if not name.startswith("PERSENSE_")}
    return kept | {
        "DJANGO_SETTINGS_MODULE": "persense_site.settings",
        "PERSENSE_DATA_DIR": str(folder),
        "PYTHONPATH": str(ROOT),
        "PYTHONDONTWRITEBYTECODE": "",
    }
