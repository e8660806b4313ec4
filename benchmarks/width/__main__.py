"""Every feature through each way in, and each background job, as a study grows.

Each run simulates new people. Times are CPU time on SQLite; a command's includes its start-up.
"""

import argparse
import json
import os
import secrets
import shutil
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import print_table, scratch_folder
from benchmarks.width import commands
from benchmarks.width.measures import NOTES, Measure, environment
from benchmarks.width.survey import COPIES_VARIABLE

# The longest first, so that the cores finish together.
CPU_PARTS, CLOCK_PARTS = ("commands", "actions", "pages", "starting"), ("refresh", "trickle")
PARTS = ("jobs", *CPU_PARTS, *CLOCK_PARTS)
# Parts that failed. What they had measured until then is still reported.
stopped: list[str] = []


def in_child(part: str, folder: Path, people: int, seed: int) -> list[Measure]:
    """A process has one database. This one also stays small, or commands would inherit its peak."""
    command = [sys.executable, "-m", "benchmarks.width.child", part, str(people), str(seed)]
    done = subprocess.run(command, env=environment(folder), stdout=subprocess.PIPE)
    if done.returncode:
        stopped.append(f"{part} at {people:,} people")
    return [Measure(*json.loads(line)) for line in done.stdout.splitlines()]


def build(people: int, options: argparse.Namespace) -> list[Measure]:
    folder, seed = options.keep / str(people), options.seed
    if "jobs" not in options.parts and (folder / "ready").exists():
        return []
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    measures = [*commands.build(folder, people, seed), *in_child("jobs", folder, people, seed)]
    (folder / "ready").touch()
    return measures


def time_commands(folder: Path, people: int, only: str) -> list[Measure]:
    measures: list[Measure] = []
    try:
        measures.extend(commands.measure(folder, only))
    except RuntimeError as error:
        print(error, file=sys.stderr)
        stopped.append(f"commands at {people:,} people")
    return measures


def on_a_copy(part: str, people: int, options: argparse.Namespace) -> list[Measure]:
    print(f"{people:,} people: {part}", file=sys.stderr)
    with TemporaryDirectory(prefix="persense-benchmark-") as scratch:
        copy = shutil.copytree(options.keep / str(people), Path(scratch, "data"))
        if part == "commands":
            return time_commands(copy, people, options.commands)
        return in_child(part, copy, people, options.seed)


def measure_all(sizes: list[int], options: argparse.Namespace) -> dict[int, list[Measure]]:
    def once_built(part: str, people: int) -> list[Measure]:
        built[people].result()
        return on_a_copy(part, people, options)

    with ThreadPoolExecutor(options.at_once) as pool:
        built = {people: pool.submit(build, people, options) for people in reversed(sizes)}
        wanted = product(built, (part for part in CPU_PARTS if part in options.parts))
        later = [(people, pool.submit(once_built, part, people)) for people, part in wanted]
    found = {people: built[people].result() for people in sizes}
    for people, measured in later:
        found[people] += measured.result()
    # These need the machine to themselves. The refresh has a target only for a small study.
    for people, part in product(sizes, CLOCK_PARTS):
        if part in options.parts and (part == "trickle" or people == sizes[0]):
            found[people] += on_a_copy(part, people, options)
    return found


def report(table: str, sizes: list[int], rows: dict[str, dict[int, Measure]]) -> None:
    """A page is held against the smallest study, and bulk work against the size before."""
    base = sizes[0] if table.startswith("Pages") else sizes[-2:][0]

    def cells(name: str, by_size: dict[int, Measure]) -> list[str]:
        timed = [by_size[size].duration if size in by_size else "" for size in sizes]
        first, last = by_size.get(base), by_size.get(sizes[-1])
        growth = (
            f"{last.seconds / first.seconds:.1f}x" if first and last and first is not last else ""
        )
        return [name, *timed, growth, " / ".join(one.beside for one in by_size.values())]

    beside, note = NOTES[table]
    print(f"### {table}\n\n{note}\n")
    header = ["", *(f"{size:,}" for size in sizes), f"{sizes[-1]:,} over {base:,}", beside]
    print_table(header, (cells(name, by_size) for name, by_size in rows.items()))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.width", description=__doc__)
    add = parser.add_argument
    add("--people", type=int, nargs="+", default=[300, 10_000, 100_000])
    add("--copies", type=int, default=1, metavar="N", help="of the survey, for a wide study")
    add("--parts", nargs="+", choices=PARTS, default=PARTS[:-1], help="default: all but trickle")
    add("--commands", default="", metavar="REGEX", help="time only the commands that match")
    add("--keep", type=Path, metavar="FOLDER", help="keep the studies; only `jobs` rebuilds them")
    add("--seed", type=int, default=secrets.randbelow(10**6))
    add("--at-once", type=int, default=2, metavar="N", help="parts to run together (default: 2)")
    options = parser.parse_args()
    os.environ[COPIES_VARIABLE] = str(options.copies)
    options.keep = (options.keep or scratch_folder()).resolve() / f"copies-{options.copies}"
    sizes = sorted(options.people)
    tables: dict[str, dict[str, dict[int, Measure]]] = defaultdict(lambda: defaultdict(dict))
    for people, measures in measure_all(sizes, options).items():
        for one in measures:
            tables[one.table][one.name][people] = one
    print(f"Simulated respondents, {options.copies} × the default survey, seed {options.seed}.\n")
    for table in filter(tables.__contains__, NOTES):
        report(table, sizes, tables[table])
    if stopped:
        sys.exit(f"Incomplete, since these failed: {', '.join(stopped)}.")


if __name__ == "__main__":
    main()
