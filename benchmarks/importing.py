"""An import beside its floor: `pandas.read_csv` plus a bare bulk insert of as many rows.

The answers are random. Times are CPU seconds, the least of three runs, on SQLite.
"""

import argparse
import io
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import cpu_seconds, print_table, scratch_folder, start_django
from persense_site.processes import collect_garbage_rarely
from surveys.core.instruments import load_inventory

INVENTORY = load_inventory("ipip-markers-50")
QUESTIONS = [f"q{number}" for number in range(1, 68)]
SLUGS = (f"study-{number}" for number in count())


def write_files(people: int, folder: Path) -> dict[str, Path]:
    codes = np.random.default_rng(people).integers(1, 6, (people, 117))
    names = [item.key for item in INVENTORY.items] + QUESTIONS
    numbers = pd.DataFrame(codes, columns=names)
    labels = np.array(["", *INVENTORY.items[0].labels.values()], dtype=object)
    worded = {name: labels[numbers[name]] for name in names[:50]}
    dates = pd.date_range("2024-01-01", periods=people, freq="37s")
    tables = {
        "codes": numbers,
        "labels, IDs and dates": numbers.assign(
            **worded, id=[f"R_{row:012x}" for row in range(people)], finished_at=dates
        ),
    }
    paths = {kind: folder / f"{people}-{place}.csv" for place, kind in enumerate(tables)}
    for kind, table in tables.items():
        table.to_csv(paths[kind], index=False)
    return paths


def floor(path: Path) -> None:
    """One table with no index and no constraint, and one 117-byte value a row."""
    rows = len(pd.read_csv(path))
    with closing(sqlite3.connect(path.with_name(next(SLUGS)))) as database, database:
        database.execute("CREATE TABLE response (id INTEGER PRIMARY KEY, answers BLOB)")
        database.executemany("INSERT INTO response (answers) VALUES (?)", [(bytes(117),)] * rows)


def by_command(path: Path, with_ids: bool) -> None:
    from django.core.management import call_command

    options = ["--study", next(SLUGS), "--items", "E1:O10", "--questions", "q1:q67"]
    options += ["--inventory", INVENTORY.name, *["--id", "id"] * with_ids]
    call_command("import_responses", path, *options, stderr=io.StringIO())


def by_upload(path: Path) -> None:
    """What the server and worker do for the browser: keep the file, preview it, import it."""
    from analysis.jobs import runner
    from analysis.uploads.forms import current_plan
    from analysis.uploads.services import confirm_upload, receive_upload
    from surveys.accounts.services import ensure_user

    user = ensure_user(email="researcher@example.org")
    upload = receive_upload(
        user=user, study=None, name=path.name, content=path.read_bytes(), reading={}
    )
    runner.run_now(upload.job)
    upload.refresh_from_db()
    seen = upload.summary["digest"]
    confirm_upload(upload=upload, plan=current_plan(upload), seen=seen, slug=next(SLUGS))
    runner.run_now(upload.job)


def measure(people: int, kind: str, path: Path, repeats: int) -> list[str]:
    least = cpu_seconds(lambda: floor(path), repeats)
    command = cpu_seconds(lambda: by_command(path, kind != "codes"), repeats)
    upload = cpu_seconds(lambda: by_upload(path), repeats)
    timed = [f"{seconds:.2f} s ({seconds / least:.1f}x)" for seconds in (command, upload)]
    return [f"{people:,}", kind, f"{least:.2f} s", *timed]


def results(sizes: list[int], repeats: int) -> Iterator[list[str]]:
    for people in sizes:
        for kind, path in write_files(people, scratch_folder()).items():
            yield measure(people, kind, path, repeats)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, nargs="+", default=[2_000, 100_000])
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    start_django()
    collect_garbage_rarely()  # as every command and worker does
    header = ["People", "117 answers as", "Floor", "Command", "Upload, preview and import"]
    print_table(header, results(options.people, options.repeats))


if __name__ == "__main__":
    main()
