"""What exporting answers costs.

`formats`: CPU time and peak memory of `persense export` in each format, at 100,000 people.
`otree`: CSV beside oTree's, as server CPU for the same answers, fetched over loopback.
Name one of them to run it alone.
"""

import io
import sys
from collections.abc import Callable, Iterator
from urllib.request import Request, urlopen

import pandas as pd

from benchmarks.harness import print_table, process_cpu_seconds, scratch_folder
from benchmarks.otree_peer import OTree
from benchmarks.width.commands import build, timed
from benchmarks.width.measures import SLUG
from surveys.core.instruments import load_template
from tests.support import Install

LARGE_STUDY = 100_000
SIZES = (2_000, 20_000)
# The system counts CPU time in hundredths of a second, so small exports are repeated.
ROWS_PER_MEASUREMENT = 60_000


def mean_cpu(fetch: Callable[[], bytes], clock: Callable[[], float], people: int) -> float:
    repeats = ROWS_PER_MEASUREMENT // people
    # Each web process loads its libraries on its first export.
    for _ in range(min(repeats, 6)):
        assert fetch().count(b"\n") == people + 1
    started = clock()
    for _ in range(repeats):
        fetch()
    return (clock() - started) / repeats


def compare(people: int) -> list[str]:
    questionnaire = load_template("persense")
    with Install(scratch_folder()) as site, OTree(questionnaire) as otree:
        site.run("create_study", "s")
        site.run("simulate", "s", "--people", people)
        site.run("create_user", "admin@example.org", "--admin")
        token = site.run("create_token", "admin@example.org").stdout.strip()
        server = site.serve("--no-worker")
        url = f"{site.url}/api/studies/s/tables/responses?format=csv"

        def fetch() -> bytes:
            with urlopen(Request(url, headers={"Authorization": f"Bearer {token}"})) as reply:
                return reply.read()

        otree.fill(pd.read_csv(io.BytesIO(fetch()))[list(questionnaire.positions)].to_numpy())
        ours = mean_cpu(fetch, lambda: process_cpu_seconds(server.pid), people)
        theirs = mean_cpu(otree.export_csv, otree.cpu_seconds, people)
    return [f"{people:,}", f"{ours:.3f} s", f"{theirs:.3f} s", f"{theirs / ours:.1f}x"]


def format_costs() -> Iterator[list[str]]:
    folder = scratch_folder()
    list(build(folder, LARGE_STUDY, seed=0))
    for file_format in ("csv", "xlsx", "sav"):
        line = f"export {SLUG} --table responses --output responses.{file_format}"
        measure = timed(file_format, line.split(), folder)
        yield [file_format, f"{measure.seconds:.1f} s", f"{measure.beside} MB"]


if __name__ == "__main__":
    parts = sys.argv[1:] or ["formats", "otree"]
    if "formats" in parts:
        print_table(["Format", "CPU time", "Peak memory"], format_costs())
    if "otree" in parts:
        print_table(["Responses", "PerSense", "oTree", "Faster by"], map(compare, SIZES))
