"""Every feature through each way in, and each background job, as a study grows.

Each run simulates new people. Times are CPU time on SQLite; a command's includes its start-up.
"""

import argparse
import json
import secrets
import shutil
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import print_table, scratch_folder
from benchmarks.width import commands
from benchmarks.width.measures import NOTES, Measure, environment

DEFAULT_PARTS = ("jobs", "pages", "actions", "commands", "refresh")
PARTS = (*DEFAULT_PARTS, "trickle")


def in_child(part: str, folder: Path, people: int, seed: int) -> list[Measure]:
    """A process has one database. This one also stays small, or commands would inherit its peak."""
    command = [sys.executable, "-m", "benchmarks.width.child", part, str(people), str(seed)]
    done = subprocess.run(command, env=environment(folder), stdout=subprocess.PIPE, check=True)
    return [Measure(*row) for row in json.loads(done.stdout)]


def measure(people: int, parts: list[str], kept: Path, seed: int, only: str) -> Iterator[Measure]:
    built = kept / str(people)
    if "jobs" in parts or not (built / "ready").exists():
        shutil.rmtree(built, ignore_errors=True)
        built.mkdir(parents=True)
        yield from commands.build(built, people, seed)
        yield from in_child("jobs", built, people, seed)
        (built / "ready").touch()
    for part in (part for part in PARTS[1:] if part in parts):
        copy = shutil.copytree(built, scratch_folder() / part)
        if part == "commands":
            yield from commands.measure(copy, only)
        else:
            yield from in_child(part, copy, people, seed)
        shutil.rmtree(copy)


def report(table: str, sizes: list[int], rows: dict[str, dict[int, Measure]]) -> None:
    """A page is held against the smallest study, and bulk work against the size before."""
    base = sizes[0] if table.startswith("Pages") else sizes[-2:][0]

    def cells(name: str, by_size: dict[int, Measure]) -> list[str]:
        timed = [by_size[size].duration if size in by_size else "" for size in sizes]
        first, last = by_size.get(base), by_size.get(sizes[-1])
        growth = f"{last.seconds / first.seconds:.1f}x" if first and last else ""
        return [name, *timed, growth, " / ".join(one.beside for one in by_size.values())]

    beside, note = NOTES[table]
    print(f"### {table}\n\n{note}\n")
    header = ["", *(f"{size:,}" for size in sizes), f"{sizes[-1]:,} over {base:,}", beside]
    print_table(header, (cells(name, by_size) for name, by_size in rows.items()))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.width", description=__doc__)
    add = parser.add_argument
    add("--people", type=int, nargs="+", default=[300, 10_000, 100_000])
    add("--parts", nargs="+", choices=PARTS, default=DEFAULT_PARTS, help="default: all but trickle")
    add("--commands", default="", metavar="REGEX", help="time only the commands that match")
    add("--keep", type=Path, metavar="FOLDER", help="keep the studies; only `jobs` rebuilds them")
    add("--seed", type=int, default=secrets.randbelow(10**6))
    options = parser.parse_args()
    sizes, kept = sorted(options.people), (options.keep or scratch_folder()).resolve()
    tables: dict[str, dict[str, dict[int, Measure]]] = defaultdict(lambda: defaultdict(dict))
    for people in sizes:
        print(f"Measuring {people:,} people", file=sys.stderr)
        # It mostly waits, and its target is for a small study.
        parts = [part for part in options.parts if part != "refresh" or people == sizes[0]]
        for one in measure(people, parts, kept, options.seed, options.commands):
            tables[one.table][one.name][people] = one
    print(f"Simulated respondents, seed {options.seed}.\n")
    for table in filter(tables.__contains__, NOTES):
        report(table, sizes, tables[table])


if __name__ == "__main__":
    main()
