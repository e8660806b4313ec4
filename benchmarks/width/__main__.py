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
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.harness import print_table, scratch_folder
from benchmarks.width import commands
from benchmarks.width.measures import NOTES, Measure, environment

CPU_PARTS, CLOCK_PARTS = ("jobs", "pages", "actions", "commands"), ("refresh", "trickle")
PARTS = (*CPU_PARTS, *CLOCK_PARTS)


def in_child(part: str, folder: Path, people: int, seed: int) -> list[Measure]:
    """A process has one database. This one also stays small, or commands would inherit its peak."""
    command = [sys.executable, "-m", "benchmarks.width.child", part, str(people), str(seed)]
    done = subprocess.run(command, env=environment(folder), stdout=subprocess.PIPE, check=True)
    return [Measure(*row) for row in json.loads(done.stdout)]


def measure(people: int, parts: list[str], options: argparse.Namespace) -> Iterator[Measure]:
    built, seed = options.keep.resolve() / str(people), options.seed
    if "jobs" in parts or not (built / "ready").exists():
        shutil.rmtree(built, ignore_errors=True)
        built.mkdir(parents=True)
        yield from commands.build(built, people, seed)
        yield from in_child("jobs", built, people, seed)
        (built / "ready").touch()
    for part in (part for part in PARTS[1:] if part in parts):
        print(f"{people:,} people: {part}", file=sys.stderr)
        copy = shutil.copytree(built, scratch_folder() / part)
        if part == "commands":
            yield from commands.measure(copy, options.commands)
        else:
            yield from in_child(part, copy, people, seed)
        shutil.rmtree(copy)


def measure_all(sizes: list[int], options: argparse.Namespace) -> dict[int, list[Measure]]:
    found: dict[int, list[Measure]] = {people: [] for people in sizes}

    def run(people: int, wanted: tuple[str, ...]) -> None:
        if parts := [part for part in options.parts if part in wanted]:
            found[people] += measure(people, parts, options)

    with ThreadPoolExecutor(options.at_once) as pool:
        list(pool.map(lambda people: run(people, CPU_PARTS), reversed(sizes)))
    # These need the machine to themselves. The refresh has a target only for a small study.
    for people in sizes:
        run(people, CLOCK_PARTS if people == sizes[0] else ("trickle",))
    return found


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
    add("--parts", nargs="+", choices=PARTS, default=PARTS[:-1], help="default: all but trickle")
    add("--commands", default="", metavar="REGEX", help="time only the commands that match")
    add("--keep", type=Path, metavar="FOLDER", help="keep the studies; only `jobs` rebuilds them")
    add("--seed", type=int, default=secrets.randbelow(10**6))
    add("--at-once", type=int, default=2, metavar="SIZES", help="default: 2, on a core each")
    options = parser.parse_args()
    sizes, options.keep = sorted(options.people), options.keep or scratch_folder()
    tables: dict[str, dict[str, dict[int, Measure]]] = defaultdict(lambda: defaultdict(dict))
    for people, measures in measure_all(sizes, options).items():
        for one in measures:
            tables[one.table][one.name][people] = one
    print(f"Simulated respondents, seed {options.seed}.\n")
    for table in filter(tables.__contains__, NOTES):
        report(table, sizes, tables[table])


if __name__ == "__main__":
    main()
